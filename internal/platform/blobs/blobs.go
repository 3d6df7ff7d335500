// Package blobs keeps bytes in Postgres once, compressed, under their SHA-256.
//
// A new version of a file is stored as what differs from an earlier one, so a note that grows
// costs little more than its new lines. The nth version rests on the one whose number is n without its
// lowest bit, so that reading any of them takes only about log n steps.
package blobs

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"

	"aerie/internal/change/text"
	"aerie/internal/platform/blobs/store"
)

// Hash is the SHA-256 of a content, as raw bytes.
type Hash string

// HashOf returns the hash under which a content is kept.
func HashOf(content string) Hash {
	sum := sha256.Sum256([]byte(content))
	return Hash(sum[:])
}

// Store reads and writes blobs for one piece of work, such as a transaction or a walk through history.
// It remembers what it read last, and is not safe for concurrent use.
type Store struct {
	queries *store.Queries
	recent  map[Hash]*blob
}

type blob struct {
	hash       Hash
	content    string
	generation int32
	base       *blob
}

// In returns the store in a pool or a transaction.
func In(db store.DBTX) *Store { return &Store{queries: store.New(db)} }

// Keep stores a content unless it is there already. earlier, if not empty, is a stored one that it may be much like.
func (s *Store) Keep(ctx context.Context, content string, earlier Hash) (Hash, error) {
	hash := HashOf(content)
	row, differing := store.InsertParams{Hash: []byte(hash)}, content
	const smallest = 512 // Below this, a look at the database costs more than it can save.
	if len(content) >= smallest {
		if has, err := s.queries.Has(ctx, row.Hash); has || err != nil {
			return hash, err
		}
	}
	if len(content) >= smallest && earlier != "" {
		if _, err := s.Read(ctx, earlier); err != nil {
			return hash, err
		}
		base := s.recent[earlier]
		generation := base.generation + 1
		for base.generation > generation&(generation-1) {
			base = base.base
		}
		if head, tail := text.SharedEnds(base.content, content); head+tail > len(content)/4 {
			row.Base, row.Generation, row.Head, row.Tail = []byte(base.hash), generation, int32(head), int32(tail) //nolint:gosec // No file is that large.
			differing = content[head : len(content)-tail]
		}
	}
	row.Data = deflated(differing)
	return hash, s.queries.Insert(ctx, row)
}

// KeepAll stores, in one statement, contents that have no earlier versions. It returns their hashes.
func (s *Store) KeepAll(ctx context.Context, contents []string) ([][]byte, error) {
	var rows store.InsertWholeParams
	for _, content := range contents {
		rows.Hashes, rows.Data = append(rows.Hashes, []byte(HashOf(content))), append(rows.Data, deflated(content))
	}
	return rows.Hashes, s.queries.InsertWhole(ctx, rows)
}

// Read returns the contents that have the hashes. An empty hash stands for an empty content.
func (s *Store) Read(ctx context.Context, hashes ...Hash) ([]string, error) {
	at := map[Hash]*blob{"": nil}
	maps.Copy(at, s.recent)
	query := store.ChainsParams{Known: [][]byte{}}
	for hash := range s.recent {
		query.Known = append(query.Known, []byte(hash))
	}
	for _, hash := range hashes {
		if _, known := at[hash]; !known {
			query.Wanted = append(query.Wanted, []byte(hash))
		}
	}
	if len(query.Wanted) > 0 {
		rows, err := s.queries.Chains(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if at[Hash(row.Hash)], err = decoded(row, at[Hash(row.Base)]); err != nil {
				return nil, fmt.Errorf("the stored content %x is damaged: %w", row.Hash, err)
			}
		}
	}
	contents := make([]string, len(hashes))
	s.recent = map[Hash]*blob{}
	for i, hash := range hashes {
		if at[hash] != nil {
			contents[i] = at[hash].content
		} else if hash != "" {
			return nil, fmt.Errorf("the content %x is missing from the database", hash)
		}
		for b := at[hash]; b != nil; b = b.base {
			s.recent[b.hash] = b
		}
	}
	return contents, nil
}

func decoded(row store.ChainsRow, base *blob) (*blob, error) {
	var content strings.Builder
	var around string
	if base != nil && int(row.Head+row.Tail) <= len(base.content) {
		around = base.content
	} else if row.Base != nil {
		return nil, fmt.Errorf("its base %x is missing or too short", row.Base)
	}
	content.Grow(int(row.Head+row.Tail) + len(row.Data))
	content.WriteString(around[:row.Head])
	if err := inflate(&content, row.Data); err != nil {
		return nil, err
	}
	content.WriteString(around[len(around)-int(row.Tail):])
	if HashOf(content.String()) != Hash(row.Hash) {
		return nil, fmt.Errorf("its hash is %x", HashOf(content.String()))
	}
	return &blob{hash: Hash(row.Hash), content: content.String(), generation: row.Generation, base: base}, nil
}

// An inflater is reused, since it is larger than most files.
type inflater struct {
	reader io.Reader
	buffer [4096]byte
}

var inflaters = sync.Pool{New: func() any { return &inflater{reader: flate.NewReader(nil)} }}

func inflate(to io.Writer, data []byte) error {
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	if err := in.reader.(flate.Resetter).Reset(bytes.NewReader(data), nil); err != nil {
		return err
	}
	_, err := io.CopyBuffer(to, in.reader, in.buffer[:])
	return err
}

// deflaters are reused, since each takes a megabyte to make.
var deflaters = sync.Pool{New: func() any {
	deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	return deflater
}}

func deflated(content string) []byte {
	var out bytes.Buffer
	deflater := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(deflater)
	deflater.Reset(&out)
	_, _ = io.WriteString(deflater, content) // A buffer takes all that it is given.
	_ = deflater.Close()
	return out.Bytes()
}
