// Package wire has what any answer of the HTTP API may carry, so that a client needs none of the server's code.
package wire

// WarningHeader carries a problem that the owner should hear of at every command.
const WarningHeader = "Aerie-Warning"

// Problem is an error as RFC 9457 has it, with the next step in Hint.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Hint   string `json:"hint,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus is for huma.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType is for huma.
func (*Problem) ContentType(string) string { return "application/problem+json" }
