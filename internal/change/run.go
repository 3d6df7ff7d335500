package change

// Task is a code change to be made, with its options as they were asked for.
type Task struct {
	Repo  string `json:"repo"`
	Text  string `json:"task"`
	Asana string `json:"task_gid,omitempty"`
	// Each of these is nil where it was left out.
	Isolated *bool `json:"isolated,omitempty"`
	Apply    *bool `json:"apply,omitempty"`
	Merge    *bool `json:"merge,omitempty"`
}

// Landing asks for the difference between two commits to be brought into their repository.
type Landing struct {
	// Run is 0 for a change that no run made.
	Run int64 `json:"run,omitempty"`
	// Dir is the top of the repository.
	Dir    string `json:"dir"`
	Base   string `json:"base"`
	Result string `json:"result"`
	// Unformatted is the run's own result, where Result is what a hook's formatter made of that.
	Unformatted string `json:"unformatted,omitempty"`
	// Commits keeps the commits between them, in place of making one.
	Commits bool `json:"commits,omitempty"`
	// Tested is the command that ran the tests. It is empty if none ran, and nil if that is not known.
	Tested *string `json:"tested,omitempty"`
	// Failing is the end of what the tests printed, if they failed.
	Failing string `json:"failing,omitempty"`
	// Unguarded says why a step of the run had no sandbox, if one had none.
	Unguarded string `json:"unguarded,omitempty"`
	// Summary is the worker's last words.
	Summary string `json:"summary,omitempty"`
	// PullRequest, if set, runs once the change has been pushed to Remote, and the checkout is left alone.
	PullRequest []string `json:"pull_request,omitempty"`
	Remote      string   `json:"remote,omitempty"`
}
