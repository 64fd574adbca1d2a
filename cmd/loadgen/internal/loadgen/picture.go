package loadgen

import (
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/render"
)

// savePictures writes the last frame's shapes and overlays.
func (h *harness) savePictures(scene string, size int, tick int64) error {
	view := render.View{
		Perspective: h.View == "perspective",
		Caption:     fmt.Sprintf("%s, %s, tick %d", scene, formatEntities(size), tick),
	}
	pngErr := writeOutput(h.PNG, outfile.PNG, func(w io.Writer) error {
		return render.PNG(w, view, &h.shapes, &h.labels)
	})
	svgErr := writeOutput(h.SVG, outfile.SVG, func(w io.Writer) error {
		return render.SVG(w, view, &h.shapes, &h.labels)
	})
	return errors.Join(pngErr, svgErr)
}
