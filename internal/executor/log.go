package executor

import (
	"bytes"
	"io"
	"os"
)

// A run's log keeps its first logHead bytes. What follows may grow to twice logEnd, and is then
// cut back to its last logEnd bytes.
const (
	logHead = 8 << 20
	logEnd  = 2 << 20
	logCut  = "== part of the log is left out here, since it passed the limit\n"
)

// trimLog cuts the middle out of a log that holds more than twice end after its head. The file
// stays the same one, since a child may be appending to it. It is cut between lines, because
// half a credential would not be masked.
func trimLog(path string, end int64) error {
	log, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer log.Close()
	info, err := log.Stat()
	if err != nil {
		return err
	}
	if info.Size() <= logHead+2*end {
		return nil
	}
	head, err := io.ReadAll(io.NewSectionReader(log, 0, logHead))
	if err != nil {
		return err
	}
	last, err := io.ReadAll(io.NewSectionReader(log, info.Size()-end, end))
	if err != nil {
		return err
	}
	_, last, _ = bytes.Cut(last, []byte("\n"))
	last = append([]byte(logCut), last...)
	cut := int64(bytes.LastIndexByte(head, '\n') + 1)
	if _, err := log.WriteAt(last, cut); err != nil {
		return err
	}
	return log.Truncate(cut + int64(len(last)))
}
