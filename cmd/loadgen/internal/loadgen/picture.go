package loadgen

import (
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/render"
)

// savePictures writes the last frame's shapes and overlays.
func (h *harness) savePictures(scene string, size int, tick int64) error {
	view := render.View{
		Perspective: h.View == "perspective",
		Caption:     fmt.Sprintf("%s, %s, tick %d", scene, formatEntities(size), tick),
	}
	save := func(path string, encode func(io.Writer, render.View, ...*drawq.Frame) error) error {
		if path == "" {
			return nil
		}
		return outfile.Write(path, func(w io.Writer) error { return encode(w, view, &h.shapes, &h.labels) })
	}
	return errors.Join(save(h.PNG, render.PNG), save(h.SVG, render.SVG))
}
