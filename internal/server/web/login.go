package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"aerie/internal/change"
)

const (
	linkLife  = 5 * time.Minute
	loginLife = 7 * 24 * time.Hour
	cookie    = "aerie"
)

// Invite returns the path of a link that logs in once.
func (s *Site) Invite() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range []map[string]time.Time{s.invited, s.left} {
		maps.DeleteFunc(kept, func(_ string, until time.Time) bool { return s.Now().After(until) })
	}
	code := rand.Text()
	s.invited[code] = s.Now().Add(linkLife)
	return Prefix + "/login?code=" + code
}

// A browser sends a host's cookies to each of its ports, and an agent may well serve one. So
// each login has a random path of its own, and its cookie is for that path alone.
func base(r *http.Request) string {
	if login := chi.URLParam(r, "login"); login != "" {
		return Prefix + "/" + login
	}
	return ""
}

func (s *Site) seal(base string, until int64) string {
	mac := hmac.New(sha256.New, []byte(s.Key))
	fmt.Fprintf(mac, "login %s %d", base, until)
	return fmt.Sprintf("%d.%x", until, mac.Sum(nil))
}

func setCookie(w http.ResponseWriter, r *http.Request, base, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // on loopback there is no TLS to be Secure on
		Name: cookie, Value: value, Path: base, MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (s *Site) login(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	s.mu.Lock()
	until, known := s.invited[code]
	delete(s.invited, code)
	s.mu.Unlock()
	if !known || s.Now().After(until) {
		s.turnAway(w, r, "That link has been used, or is more than five minutes old.")
		return
	}
	base := Prefix + "/" + strings.ToLower(rand.Text())
	setCookie(w, r, base, s.seal(base, s.Now().Add(loginLife).Unix()), loginLife)
	goTo(w, r, base+"/")
}

func (s *Site) logout(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.left[base(r)] = s.Now().Add(loginLife)
	s.mu.Unlock()
	setCookie(w, r, base(r), "", -time.Second)
	goTo(w, r, base(r)+"/")
}

func goTo(w http.ResponseWriter, r *http.Request, path string) {
	http.Redirect(w, r, path, http.StatusSeeOther) //nolint:gosec // each path begins with Prefix
}

func (s *Site) turnAway(w http.ResponseWriter, r *http.Request, why string) {
	render(s, w, r, http.StatusUnauthorized, "login", page[string]{Title: "Log in", Data: why})
}

func (s *Site) loggedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		_, left := s.left[base(r)]
		s.mu.Unlock()
		for _, c := range r.CookiesNamed(cookie) {
			written, _, _ := strings.Cut(c.Value, ".")
			if until, _ := strconv.ParseInt(written, 10, 64); !left && s.Now().Unix() < until && hmac.Equal([]byte(c.Value), []byte(s.seal(base(r), until))) {
				next.ServeHTTP(w, r)
				return
			}
		}
		s.turnAway(w, r, "You are not logged in.")
	})
}

// guard refuses a request from another site, and one under a name that is not this machine's, which
// is how a site would make itself the same origin.
func (s *Site) guard(next http.Handler) http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		site := r.Header.Get("Sec-Fetch-Site")
		embedded := (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
		var refusal string
		switch {
		case !s.ownHost(r):
			refusal = "Aerie's page is not served under that name. To reach it so, list the name under page_hosts in aerie.yaml."
		case embedded || sameOrigin.Check(r) != nil:
			refusal = "A request from another site is refused. Open the page with aerie open."
		default:
			r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
			next.ServeHTTP(w, r)
			return
		}
		if r.Method == http.MethodPost {
			s.strangers.Do(func() { // the request is refused even if this fails
				_ = s.Gate.Note(r.Context(), change.Event{Type: change.EventIgnored, Actor: "unknown", Detail: "a request to the page from another site or under another name was refused"})
			})
		}
		http.Error(w, refusal, http.StatusForbidden)
	})
}

func (s *Site) ownHost(r *http.Request) bool {
	name := func(address string) string {
		if host, _, err := net.SplitHostPort(address); err == nil {
			return host
		}
		return strings.Trim(address, "[]")
	}
	own := append(s.Hosts(), "localhost", "127.0.0.1", "::1")
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok {
		own = append(own, local.String())
	}
	return slices.ContainsFunc(own, func(host string) bool { return host != "" && strings.EqualFold(name(host), name(r.Host)) })
}
