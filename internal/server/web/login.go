package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5"

	"aerie/internal/server/web/store"
)

const (
	linkLife  = 5 * time.Minute
	loginLife = 7 * 24 * time.Hour
	loginPath = Prefix + "/login"
	// loginCookie is a login's secret. browserCookie lets nobody in, and only says which logins
	// belong to one browser.
	loginCookie   = "aerie"
	browserCookie = "aerie_browser"
)

// Invite returns the path of a link that logs in once.
func (s *Site) Invite() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.invited, func(_ string, until time.Time) bool { return s.LocalNow().After(until) })
	code := rand.Text()
	s.invited[code] = s.LocalNow().Add(linkLife)
	return loginPath + "?code=" + code
}

// A browser sends a host's cookies to each of its ports, and an agent may well serve one. So
// each login has a random path of its own, and its cookie is for that path alone.
func base(r *http.Request) string {
	if login := chi.URLParam(r, "login"); login != "" {
		return Prefix + "/" + login
	}
	return ""
}

// hash is what the database keeps of the cookie for a path.
func (s *Site) hash(path, value string) []byte {
	mac := hmac.New(sha256.New, []byte(s.Key))
	fmt.Fprintf(mac, "%q %q", path, value)
	return mac.Sum(nil)
}

func setCookie(w http.ResponseWriter, r *http.Request, name, path, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // on loopback there is no TLS to be Secure on
		Name: name, Value: value, Path: path, MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (s *Site) login(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	s.mu.Lock()
	until, known := s.invited[code]
	delete(s.invited, code)
	s.mu.Unlock()
	if !known || s.LocalNow().After(until) {
		s.turnAway(w, r, "That link has been used, or is more than five minutes old.")
		return
	}
	base, secret, browser := Prefix+"/"+strings.ToLower(rand.Text()), rand.Text(), rand.Text()
	if earlier, err := r.Cookie(browserCookie); err == nil {
		browser = earlier.Value
	}
	now := s.LocalNow()
	login := store.LogInParams{Login: s.hash(base, secret), Browser: s.hash(loginPath, browser), Now: now, ExpiresAt: now.Add(loginLife)}
	if err := store.New(s.DB.Service).LogIn(r.Context(), login); err != nil {
		s.mu.Lock()
		s.invited[code] = until // It has logged nobody in, so it can be tried again.
		s.mu.Unlock()
		s.fail(w, r, fmt.Errorf("store the login: %w", err))
		return
	}
	setCookie(w, r, browserCookie, loginPath, browser, loginLife)
	setCookie(w, r, loginCookie, base, secret, loginLife)
	goTo(w, r, base+"/")
}

// browserOf says whose login a request carries. With none that is valid it returns pgx.ErrNoRows.
func (s *Site) browserOf(r *http.Request) ([]byte, error) {
	var logins [][]byte
	for _, c := range r.CookiesNamed(loginCookie) {
		logins = append(logins, s.hash(base(r), c.Value))
	}
	if len(logins) == 0 {
		return nil, pgx.ErrNoRows
	}
	return store.New(s.DB.Service).BrowserOf(r.Context(), store.BrowserOfParams{Logins: logins, Now: s.LocalNow()})
}

// logout ends every login of the browser.
func (s *Site) logout(w http.ResponseWriter, r *http.Request) {
	browser, err := s.browserOf(r)
	if err == nil {
		err = store.New(s.DB.Service).LogOut(r.Context(), browser)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		s.fail(w, r, fmt.Errorf("you are still logged in: %w", err))
		return
	}
	setCookie(w, r, loginCookie, base(r), "", -time.Second)
	goTo(w, r, base(r)+"/")
}

func goTo(w http.ResponseWriter, r *http.Request, path string) {
	http.Redirect(w, r, path, http.StatusSeeOther) //nolint:gosec,nolintlint // Each path begins with Prefix. Not every run of gosec reports it.
}

func (s *Site) turnAway(w http.ResponseWriter, r *http.Request, why string) {
	render(s, w, r, http.StatusUnauthorized, "login", page[string]{Title: "Log in", Typed: r.PostFormValue("reason"), Data: why})
}

func (s *Site) loggedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, err := s.browserOf(r); {
		case errors.Is(err, pgx.ErrNoRows):
			s.turnAway(w, r, "You are not logged in.")
		case err != nil:
			s.fail(w, r, fmt.Errorf("look up the login: %w", err))
		default:
			next.ServeHTTP(w, r)
		}
	})
}
