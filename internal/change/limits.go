package change

// Limits on what can be proposed. Past one comes a refusal that names it.
const (
	MaxFileBytes     = 25 << 20
	MaxFiles         = 1000
	MaxProposalBytes = 100 << 20
	MaxPending       = 500
	MaxPendingBytes  = 500 << 20
	MaxDepth         = 100
	MaxTitle         = 200
	MaxReason        = 4000
)

// Limits on what a diff shows, of one file and of one proposal. Text past them is listed like a picture.
const (
	MaxTextBytes = 1 << 20
	MaxDiffBytes = 8 << 20
)

// CheckSize refuses a proposal of too many files or bytes.
func CheckSize(files, bytes int) error {
	switch {
	case files > MaxFiles:
		return Errorf(ErrTooLarge, "the proposal has %d files or more, and the limit is %d files", files, MaxFiles).Hintf("split it into several proposals")
	case bytes > MaxProposalBytes:
		return Errorf(ErrTooLarge, "the proposal's files pass the limit of %d MiB in all", MaxProposalBytes>>20).Hintf("split it into several proposals")
	}
	return nil
}

// CheckFileSize refuses a file that is too large to be governed.
func CheckFileSize(name string, bytes int) error {
	if bytes > MaxFileBytes {
		return Errorf(ErrTooLarge, "%s is larger than the limit of %d MiB for a file", name, MaxFileBytes>>20).Hintf("leave it out, or change it by hand")
	}
	return nil
}

// CheckText refuses content that must be text and is not. It calls the content name.
func CheckText(name, content string) error {
	if len(content) > MaxTextBytes {
		return Errorf(ErrTooLarge, "%s is larger than the limit of %d MiB for text", name, MaxTextBytes>>20).Hintf("split the file, or change it by hand")
	}
	return CheckEncoding(name, content)
}

// CheckEncoding is CheckText without the limit on size.
func CheckEncoding(name, content string) error {
	if !isUTF8(content) {
		return Errorf(ErrInvalid, "%s is binary or in another encoding, not UTF-8 text", name).Hintf("save it as UTF-8")
	}
	return nil
}
