// Package intercept has what the hook and a draft send to the service, and what they get back. The hook starts
// at each tool call, so this package must not import the gate. Its folder filing makes the proposals.
package intercept

import (
	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Write is the body of POST /v1/hook: what an agent tried to do to a file, to files that change together, to a job, or to its own program.
type Write struct {
	Conversation
	Edits    []LooseEdit     `json:"edits,omitempty"`
	Job      *change.JobEdit `json:"job,omitempty"`
	Update   bool            `json:"update,omitempty" doc:"The agent tried to run its own update command"`
	Recorded bool            `json:"recorded,omitempty" doc:"Its files are under watch: record, so it is filed only if a check warns of it"`
}

// Conversation is the body of POST /v1/hook/news, which begins its turn, and of /v1/hook/reads, /v1/hook/done and /v1/hook/waiting.
type Conversation struct {
	Agent      string   `json:"agent"`
	Session    string   `json:"session,omitempty" maxLength:"200"`
	Instance   string   `json:"instance,omitempty" maxLength:"200" doc:"It tells apart the conversations that follow each other under one session"`
	Scheduled  bool     `json:"scheduled,omitempty" doc:"A scheduled run made the call, and nobody asked for it in a chat"`
	Reads      []string `json:"reads,omitempty" doc:"The hosts or the tool that the call reads from"`
	CallsAerie bool     `json:"calls_aerie,omitempty" doc:"The call is of one of Aerie's own tools"`
}

// Origin is that of the conversation's proposals.
func (c Conversation) Origin() change.Origin {
	return change.Origin{Actor: change.NamedAgent(c.Agent), Session: text.Line(c.Session, 200)}
}

// News is what it has yet to be told of its proposals. Text is empty if there is nothing.
type News struct {
	Text string `json:"text"`
}

// Waiting has the files of the skills that a conversation has proposed, and that are still pending.
type Waiting struct {
	Files []WaitingFile `json:"files"`
}

// WaitingFile is one of them, as it would be after a yes.
type WaitingFile struct {
	Proposal int64 `json:"proposal"`
	// Path is the absolute path by which the agent named it, and File the same with every symlink resolved.
	Path    string `json:"path"`
	File    string `json:"file"`
	Deleted bool   `json:"deleted,omitempty"`
	Text    string `json:"text"`
}

// LooseEdit is an Edit as the agents' own tools have it.
type LooseEdit struct {
	Edit
	All       bool   `json:"all,omitempty" doc:"Replace old wherever it occurs"`
	Loose     bool   `json:"loose,omitempty" doc:"Let old's lines match whatever their spaces"`
	Separator string `json:"separator,omitempty" doc:"A line that goes before append, unless the file is blank"`
}

// Intercepted is the answer to a Write. Repeated says that the proposal was there before.
type Intercepted struct {
	ID       int64        `json:"id"`
	State    change.State `json:"state"`
	Outcome  string       `json:"outcome,omitempty"`
	Repeated bool         `json:"repeated"`
	Passes   bool         `json:"passes,omitempty" doc:"Nothing was filed, and the agent's own tool may go on. Aerie records what it does"`
}

// Edit is the part of a change.Edit that a caller may set.
type Edit struct {
	Path       string  `json:"path"`
	Content    *string `json:"content,omitempty"`
	Base64     []byte  `json:"base64,omitempty" doc:"The whole content of a file that need not be text"`
	Old        *string `json:"old,omitempty" doc:"Must occur exactly once"`
	New        *string `json:"new,omitempty"`
	Append     *string `json:"append,omitempty"`
	Delete     bool    `json:"delete,omitempty" doc:"Delete the file, or the folder with all that is in it"`
	MoveTo     string  `json:"move_to,omitempty" doc:"Move the file or the folder to this path, where nothing may be yet"`
	Files      []Edit  `json:"files,omitempty" doc:"All that the folder is to hold, each by its path inside it. Its other files are deleted"`
	Executable *bool   `json:"executable,omitempty" doc:"Set or clear the run bit. Without it a file keeps its own, and a new one has it if it starts with #!"`
	Base       string  `json:"base,omitempty" doc:"The SHA-256 of the bytes that the proposer read"`
}

// Change returns it as the gate takes it.
func (e Edit) Change() change.Edit {
	edit := change.Edit{
		Path: e.Path, Content: e.Content, Bytes: e.Base64, Old: e.Old, New: e.New, Append: e.Append,
		Delete: e.Delete, MoveTo: e.MoveTo, Executable: e.Executable, Base: e.Base,
	}
	for _, inside := range e.Files {
		edit.Files = append(edit.Files, inside.Change())
	}
	return edit
}

// Change returns it as the gate takes it, with the options that only the agents' tools have.
func (e LooseEdit) Change() change.Edit {
	edit := e.Edit.Change()
	edit.All, edit.Loose, edit.Separator = e.All, e.Loose, e.Separator
	return edit
}

// Reason is that of each proposal that the hook files.
const Reason = "It tried to write this with its own tool, and was stopped."

// Request is the one that proposes edits.
func Request(from change.Origin, edits []change.Edit) change.Request {
	return change.Request{Kind: change.KindSet, Origin: from, Edits: edits, Untitled: true, Reason: Reason}
}
