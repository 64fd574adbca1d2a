package panel

import (
	"context"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/internal/engine/loop"
)

// downloadRecording sends what a recorder's memory holds. It goes by way of a temporary file, since a
// save keeps the recorder from forgetting, and so a slow client would make the host wait.
func downloadRecording(r *request) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	if isRecorded(world) {
		return nil, refuse(http.StatusConflict, "this is a recorded tick; only a world that has a recorder can be saved")
	}
	if _, err := (when{}).recording(world); err != nil {
		return nil, err
	}
	ctx, cancel := r.handler.bound(r.Context())
	defer cancel()
	return nil, r.handler.saving.pass(ctx, r.handler.timeouts.past, func() error {
		folder, err := os.MkdirTemp("", "massdebug-")
		if err != nil {
			return refuse(http.StatusInternalServerError, "%v", err)
		}
		defer os.RemoveAll(folder)
		path := filepath.Join(folder, "download.mdrec")
		if err := loop.Of(world).Save()(path); err != nil {
			return refuse(http.StatusConflict, "%v", err)
		}
		return r.sendFile(ctx, path, world.Name()+".mdrec")
	})
}

// sendFile gives the client the time of one reply for each part, however large the file is.
func (r *request) sendFile(ctx context.Context, path, name string) error {
	file, err := os.Open(path)
	if err != nil {
		return refuse(http.StatusInternalServerError, "%v", err)
	}
	defer file.Close()
	header := r.writer.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	if info, err := file.Stat(); err == nil {
		header.Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	}
	const part = 1 << 20
	for sent := int64(part); sent == part && ctx.Err() == nil; {
		_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.handler.timeouts.reply))
		sent, _ = io.CopyN(r.writer, file, part) // the client can tell by the length if it is cut short
	}
	return nil
}
