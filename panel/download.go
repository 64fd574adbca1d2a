package panel

import (
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/record"
)

// downloadRecording sends the ticks that a recorder holds in memory. It saves them to a temporary
// file first, since a slow client could not keep ahead of the recorder as that forgets them.
func downloadRecording(r *request) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	if isRecorded(world) {
		return nil, statusErrorf(http.StatusConflict,
			"this is a recorded tick; only a world that has a recorder can be saved")
	}
	if _, err := recordingOf(world, 0); err != nil {
		return nil, err
	}
	return nil, r.handler.saveGate.do(r.Context(), r.handler.timeouts.past, func() error {
		folder, err := os.MkdirTemp("", "massdebug-")
		if err != nil {
			return statusErrorf(http.StatusInternalServerError, "%v", err)
		}
		defer os.RemoveAll(folder)
		path := filepath.Join(folder, "download.mdrec")
		if err := record.RecorderOf(world).SaveRecent(path); err != nil {
			return statusErrorf(http.StatusConflict, "%v", err)
		}
		return r.sendFile(path, world.Name()+".mdrec")
	})
}

// sendFile sends a file as an attachment. The write deadline is renewed for each part, so a large
// file does not time out.
func (r *request) sendFile(path, name string) error {
	file, err := os.Open(path)
	if err != nil {
		return statusErrorf(http.StatusInternalServerError, "%v", err)
	}
	defer file.Close()
	header := r.writer.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	if info, err := file.Stat(); err == nil {
		header.Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	}
	const partBytes = 1 << 20
	for r.Context().Err() == nil {
		_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.handler.timeouts.reply))
		// An error needs no report: the client detects a truncated file by the Content-Length.
		sent, _ := io.CopyN(r.writer, file, partBytes)
		if sent < partBytes {
			break
		}
	}
	return nil
}
