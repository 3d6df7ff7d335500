package change

import (
	"fmt"
	"net/http"
	"strings"
)

// Content describes a file that no diff shows. Its JSON form is public.
type Content struct {
	Type   string `json:"type" doc:"Its media type, as its first bytes tell"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// signatures are those of the programs and archives that the standard library does not know.
var signatures = []struct {
	at          int
	bytes, kind string
}{
	{0, "\x7fELF", "application/x-executable"},
	{0, "\xcf\xfa\xed\xfe", "application/x-mach-binary"},
	{0, "\xca\xfe\xba\xbe", "application/x-mach-binary-or-java-bytecode"},
	{0, "MZ", "application/x-windows-executable"},
	{2, "\r\n", "application/x-python-bytecode"},
	{257, "ustar", "application/x-tar"},
	{0, "\xfd7zXZ", "application/x-xz"},
	{0, "BZh", "application/x-bzip2"},
	{0, "\x28\xb5\x2f\xfd", "application/zstd"},
	{0, "7z\xbc\xaf", "application/x-7z-compressed"},
}

// Unknown is the type of bytes that have no known signature.
const Unknown = "application/octet-stream"

// ContentOf describes a version.
func ContentOf(v Version) Content {
	c := Content{Type: "text/plain", Size: len(v.Text), SHA256: v.Digest()}
	if isUTF8(v.Text) {
		return c
	}
	const sniffed = 512
	if c.Type = http.DetectContentType([]byte(v.Text[:min(len(v.Text), sniffed)])); strings.HasPrefix(c.Type, "text/") {
		c.Type = Unknown
	}
	for _, s := range signatures {
		if c.Type == Unknown && strings.HasPrefix(v.Text[min(s.at, len(v.Text)):], s.bytes) {
			c.Type = s.kind
		}
	}
	return c
}

// IsPicture reports whether a browser can show it.
func (c Content) IsPicture() bool { return strings.HasPrefix(c.Type, "image/") }

func (c Content) String() string {
	size := fmt.Sprint(c.Size, " bytes")
	if c.Size >= 1<<20 {
		size = fmt.Sprintf("%.1f MiB", float64(c.Size)/(1<<20))
	} else if c.Size >= 1<<10 {
		size = fmt.Sprintf("%.1f KiB", float64(c.Size)/(1<<10))
	}
	return fmt.Sprintf("%s, %s, SHA-256 %.12s", c.Type, size, c.SHA256)
}
