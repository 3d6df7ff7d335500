package postgres

import (
	"io"
	"os"
)

// maxLogBytes bounds the private server's log, and the one older piece that is kept.
const maxLogBytes = 8 << 20

// rotateLog moves the end of a log that is past its bound to path.1, and empties the log.
// It copies, since the server keeps the file open. The log is emptied even if the copy
// cannot be written, which is when the room is needed most.
func rotateLog(path string) {
	log, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer log.Close()
	size, _ := log.Seek(0, io.SeekEnd)
	if size <= maxLogBytes {
		return
	}
	end, _ := io.ReadAll(io.NewSectionReader(log, size-maxLogBytes, maxLogBytes))
	_ = log.Truncate(0)
	_ = os.WriteFile(path+".1", end, 0o600)
}
