package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// A proposal's payload, its requests and its diff all hold the same file contents, and so do later
// proposals on the same file. To store each content once, the long strings of these JSON documents
// go to a table of their own, and the document keeps a reference: a NUL byte, which JSON never
// holds, and the string's SHA-256 in hex.
const (
	shortestShared = 512
	hashBytes      = 2 * sha256.Size
)

// jsonStrings yields where each string of a JSON document starts and ends, its quotes included.
func jsonStrings(document []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for i := 0; i < len(document); i++ {
			switch c := document[i]; {
			case c == '\\':
				i++
			case c != '"':
			case start < 0:
				start = i
			case !yield(start, i+1):
				return
			default:
				start = -1
			}
		}
	}
}

// pack stores a document's long strings, and returns the document with references in their place.
func (t *transaction) pack(ctx context.Context, document []byte) ([]byte, error) {
	packed, done := []byte{}, 0
	for start, end := range jsonStrings(document) {
		if end-start < shortestShared {
			continue
		}
		sum := sha256.Sum256(document[start:end])
		hash := hex.EncodeToString(sum[:])
		if !t.packed[hash] {
			if err := t.KeepContent(ctx, store.KeepContentParams{Hash: hash, Content: document[start:end]}); err != nil {
				return nil, fmt.Errorf("storing a file's content: %w", err)
			}
			t.packed[hash] = true
		}
		packed, done = fmt.Appendf(packed, "%s\x00%s", document[done:start], hash), end
	}
	return append(packed, document[done:]...), nil
}

func packJSON[T any](ctx context.Context, t *transaction, value T) ([]byte, error) {
	document, err := change.Encode(value)
	if err != nil {
		return nil, err
	}
	return t.pack(ctx, document)
}

// unpack returns a document of a proposal's as it was before pack, but with its paths as they are now.
func (g *Gate) unpack(ctx context.Context, proposal int64, packed []byte) ([]byte, error) {
	pieces := bytes.Split(g.movesOf(proposal).document(packed), []byte{0})
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	var hashes []string
	for _, piece := range pieces[1:] {
		hashes = append(hashes, string(piece[:min(len(piece), hashBytes)]))
	}
	rows, err := g.store.Contents(ctx, hashes)
	if err != nil {
		return nil, fmt.Errorf("reading the files of proposal %d: %w", proposal, err)
	}
	whole := [][]byte{pieces[0]}
	for i, hash := range hashes {
		at := slices.IndexFunc(rows, func(row store.AerieContent) bool { return row.Hash == hash })
		if at < 0 {
			return nil, fmt.Errorf("a file of proposal %d is missing from the database", proposal)
		}
		whole = append(whole, rows[at].Content, pieces[i+1][hashBytes:])
	}
	return bytes.Join(whole, nil), nil
}

// unpackJSON returns the zero value if there is no document.
func unpackJSON[T any](ctx context.Context, g *Gate, proposal int64, packed []byte) (value T, err error) {
	if packed == nil {
		return value, nil
	}
	document, err := g.unpack(ctx, proposal, packed)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(document, &value)
	return value, err
}
