package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/server/api"
)

// takeFrom gives an edit the content of a file or of standard input, or all the files of a folder.
func (p *program) takeFrom(from string, edit *api.Edit) error {
	if from == "-" || !fspath.IsFolder(from) {
		_, err := p.takeContent(from, edit)
		if info, _ := os.Stat(from); info != nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && edit.Base64 != nil {
			edit.Executable = new(true)
		}
		return err
	}
	total := 0
	err := fs.WalkDir(os.DirFS(from), ".", func(rel string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil:
			return change.Errorf(change.ErrInvalid, "%s cannot be read: %v", from, err).Hintf("check the path")
		case entry.IsDir() && slices.Contains(notProposed, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || slices.Contains(notProposed, entry.Name()):
			return nil
		case !info.Mode().IsRegular():
			return change.Errorf(change.ErrInvalid, "%s is a symlink or a special file", filepath.Join(from, rel)).Hintf("put a copy of the file in its place, or remove it")
		}
		file := api.Edit{Path: rel, Executable: new(info.Mode()&0o100 != 0)}
		size, err := p.takeContent(filepath.Join(from, rel), &file)
		edit.Files, total = append(edit.Files, file), total+size
		return cmp.Or(err, change.CheckEncoding("the name "+strconv.Quote(rel), rel), change.CheckSize(len(edit.Files), total))
	})
	if err == nil && len(edit.Files) == 0 {
		err = change.Errorf(change.ErrInvalid, "the folder %s holds no file", from).Hintf("to delete a folder, use --delete")
	}
	return err
}

// notProposed are the names in a folder that only git, the Finder and Python keep for themselves.
var notProposed = []string{".git", ".DS_Store", "__pycache__"}

func (p *program) takeContent(name string, edit *api.Edit) (size int, _ error) {
	content, err := p.read(name, change.MaxFileBytes)
	if change.CheckEncoding(name, content) == nil {
		edit.Content = &content
	} else {
		edit.Base64 = []byte(content)
	}
	return len(content), cmp.Or(err, change.CheckFileSize(name, len(content)))
}

func (p *program) readEdits(name string) (edits []api.Edit, err error) {
	saved, err := p.readLong(name)
	if err != nil {
		return nil, err
	}
	list, _, _ := transform.String(unicode.BOMOverride(transform.Nop), saved)
	if err := change.CheckEncoding(name, list); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(list))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&edits); err != nil {
		return nil, change.Errorf(change.ErrInvalid, "%s is no JSON list of edits: %v", name, err).Hintf(`write it as [{"path": "os:notes.md", "append": "A line."}]`)
	}
	for i := range edits {
		if err := inServiceTerms(&edits[i]); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// readLong reads a patch or a list of edits.
func (p *program) readLong(name string) (string, error) {
	content, err := p.read(name, change.MaxProposalBytes)
	return content, cmp.Or(err, change.CheckSize(0, len(content)))
}

// readScript takes a script as an editor saved it.
func (p *program) readScript(name string) (string, error) {
	saved, err := p.read(name, change.MaxTextBytes)
	if err != nil || len(saved) > change.MaxTextBytes {
		return "", cmp.Or(err, change.CheckText(name, saved))
	}
	script, _, _ := transform.String(unicode.BOMOverride(transform.Nop), saved)
	if strings.TrimSpace(script) == "" {
		return "", change.Errorf(change.ErrInvalid, "%s is empty", name).Hintf("write the script there")
	}
	return strings.ReplaceAll(script, "\r\n", "\n"), change.CheckText(name, script)
}

// read returns a file or standard input, and stops one byte past limit.
func (p *program) read(name string, limit int64) (string, error) {
	unreadable := func(err error) error {
		return change.Errorf(change.ErrInvalid, "%v", err).Hintf("check the path; - stands for standard input")
	}
	source := p.in
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", unreadable(err)
		}
		defer f.Close()
		source = f
	}
	b, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err != nil {
		return "", unreadable(err)
	}
	return string(b), nil
}
