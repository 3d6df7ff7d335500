package text_test

import (
	"strings"
	"testing"

	"aerie/internal/change/text"
)

func TestAnEditThatWouldShowACredentialIsFound(t *testing.T) {
	p := text.MaskForEditing("user: admin\npassword: x9Kq2z\nurl: https://me:Zq81xw@db.example.test/a\n", "")
	for _, c := range []struct {
		old, typed string
		exposes    bool
	}{
		{"admin", "root", false},
		{"password:", "db_password:", false},
		{"db.example", "other.example", false},
		{"user: admin", "token: Fj38dkq0Zm1pLs7x", false},
		{"password:", "pin:", true},
		{"password:", "api_key: Fj38dkq0Zm1pLs7x\npin:", true},
		{"https://me:", "", true},
	} {
		if edited := strings.Replace(p.Text, c.old, c.typed, 1); p.Exposes(edited) != c.exposes {
			t.Errorf("Exposes is %t for:\n%s", !c.exposes, edited)
		}
	}
}
