package blobs

import (
	"bytes"
	"context"
	"encoding/json"

	"aerie/internal/change"
)

// Ref is a version of a file as a table holds it. Its Blob is nil where there is no file.
type Ref struct {
	Blob []byte
	Mode string
}

// RefOf returns the reference to a version, whether or not that is stored.
func RefOf(v change.Version) Ref {
	if !v.Exists {
		return Ref{}
	}
	return Ref{Blob: []byte(HashOf(v.Text)), Mode: string(v.Mode)}
}

// Equal reports whether two references stand for the same version.
func (r Ref) Equal(other Ref) bool { return bytes.Equal(r.Blob, other.Blob) && r.Mode == other.Mode }

// Is reports whether it stands for v, without reading it.
func (r Ref) Is(v change.Version) bool { return r.Equal(RefOf(v)) }

// KeepVersion is Keep for a version of a file, which may be much like an earlier one.
func (s *Store) KeepVersion(ctx context.Context, v change.Version, earlier Ref) (Ref, error) {
	if !v.Exists {
		return Ref{}, nil
	}
	hash, err := s.Keep(ctx, v.Text, Hash(earlier.Blob))
	return Ref{Blob: []byte(hash), Mode: string(v.Mode)}, err
}

// Versions is Read for versions of files.
func (s *Store) Versions(ctx context.Context, refs ...Ref) ([]change.Version, error) {
	hashes, versions := make([]Hash, len(refs)), make([]change.Version, len(refs))
	for i, ref := range refs {
		hashes[i] = Hash(ref.Blob)
	}
	contents, err := s.Read(ctx, hashes...)
	for i, content := range contents {
		versions[i] = change.Version{Exists: refs[i].Blob != nil, Text: content, Mode: change.Mode(refs[i].Mode)}
	}
	return versions, err
}

// storedDiff is a change.FileDiff that refers to its versions.
type storedDiff struct {
	Label, From, Marks string
	Before, After      Ref
}

// KeepDiff stores comparisons without repeating the versions that they are of, and returns their hash.
func (s *Store) KeepDiff(ctx context.Context, compared []change.FileDiff) (_ []byte, err error) {
	stored := make([]storedDiff, len(compared))
	for i, f := range compared {
		stored[i] = storedDiff{Label: f.Label, From: f.From, Marks: f.Marks}
		if stored[i].Before, err = s.KeepVersion(ctx, f.Before, Ref{}); err == nil {
			stored[i].After, err = s.KeepVersion(ctx, f.After, stored[i].Before)
		}
		if err != nil {
			return nil, err
		}
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	hash, err := s.Keep(ctx, string(encoded), "")
	return []byte(hash), err
}

// Diff reads what KeepDiff stored.
func (s *Store) Diff(ctx context.Context, hash []byte) (compared []change.FileDiff, _ error) {
	var stored []storedDiff
	encoded, err := s.Read(ctx, Hash(hash))
	if err == nil {
		err = json.Unmarshal([]byte(encoded[0]), &stored)
	}
	if err != nil {
		return nil, err
	}
	var refs []Ref
	for _, f := range stored {
		refs = append(refs, f.Before, f.After)
	}
	versions, err := s.Versions(ctx, refs...)
	for i, f := range stored {
		compared = append(compared, change.FileDiff{Label: f.Label, From: f.From, Marks: f.Marks, Before: versions[2*i], After: versions[2*i+1]})
	}
	return compared, err
}
