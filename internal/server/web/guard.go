package web

import (
	"net"
	"net/http"
	"slices"
	"strings"

	"aerie/internal/change"
)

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
			r.Body = http.MaxBytesReader(w, r.Body, formLimit(r))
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
