package panel

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/render"
)

const maxPictureSide = 4096

func drawSVG(r *request) (object, error) { return nil, r.drawPicture("image/svg+xml", render.SVG) }

func drawPNG(r *request) (object, error) { return nil, r.drawPicture("image/png", render.PNG) }

func pictureKeys(framing *render.View) []viewKey {
	return []viewKey{
		{"size", func(text string) error {
			size, err := parseSize(text, maxPictureSide)
			framing.Width, framing.Height = size[0], size[1]
			return err
		}},
		{"target", into(&framing.Target, parse.Point)},
		{"span", into(&framing.Span, parseLength)},
		{"eye", func(text string) error {
			framing.Perspective = true
			return into(&framing.Eye, parse.Point)(text)
		}},
		{"light", into(&framing.Light, parseSwitch)},
	}
}

func pictureParams() []string {
	names := viewKeyNames()
	for _, key := range pictureKeys(new(render.View)) {
		names = append(names, key.name)
	}
	return names
}

// pictureCamera returns the camera that was asked for, else the eye, the target, or the host's.
func (r *request) pictureCamera(given drawq.Camera, framing render.View, space drawq.Space) drawq.Camera {
	switch {
	case r.Form.Has("camera"):
		return given
	case r.Form.Has("eye"):
		return drawq.Camera{Position: framing.Eye, Up: space.UpVector()}
	case r.Form.Has("target"):
		_, up := space.TopDown()
		return drawq.Camera{Position: framing.Target, Up: up}
	default:
		return given
	}
}

func (r *request) drawPicture(contentType string, write func(io.Writer, render.View, ...*drawq.Frame) error) error {
	picture, err := r.makePicture(write)
	if err != nil {
		return err
	}
	r.writer.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	return r.send(contentType, picture)
}

func (r *request) makePicture(write func(io.Writer, render.View, ...*drawq.Frame) error) ([]byte, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	v, err := r.handler.firstView(world).with(r.Form)
	if err != nil {
		return nil, err
	}
	var framing render.View
	if err := apply(pictureKeys(&framing), r.Form); err != nil {
		return nil, err
	}

	// A large picture takes over 100 MB to make, so they are made one at a time.
	ctx, cancel := r.handler.bound(r.Context())
	defer cancel()
	patience := r.handler.timeouts.reply / 2 // which leaves time to say so
	if err := r.handler.drawing.take(ctx, patience, "pictures"); err != nil && ctx.Err() != nil {
		return nil, errPanelClosed // or the client has gone
	} else if err != nil {
		return nil, err
	}
	defer r.handler.drawing.end()

	var drawn frames
	answer, err := r.ask(func(d *debugcore.Debugger) (object, error) {
		v.draw.Camera = r.pictureCamera(v.draw.Camera, framing, d.Describe().Space)
		v.overlays.Camera = v.draw.Camera
		if !v.draw.Camera.Valid() && (r.Form.Has("distance") || r.Form.Has("label_distance")) {
			return nil, errors.New("a distance needs a camera: add eye, target or camera")
		}
		return object{}, drawn.draw(d, v)
	})
	if err != nil {
		return nil, err
	}
	framing.Caption = fmt.Sprintf("%s, tick %s", world.Name(), answer["tick"])
	if drawn.limited {
		framing.Caption += "; " + limitNotice
	}
	var picture bytes.Buffer
	err = write(&picture, framing, &drawn.shapes, &drawn.overlays)
	return picture.Bytes(), err
}
