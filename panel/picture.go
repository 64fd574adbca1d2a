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

// pictureEncoder is [render.SVG] or [render.PNG].
type pictureEncoder func(io.Writer, render.View, ...*drawq.Frame) error

func drawSVG(r *request) (object, error) { return nil, r.drawPicture("image/svg+xml", render.SVG) }

func drawPNG(r *request) (object, error) { return nil, r.drawPicture("image/png", render.PNG) }

func pictureKeys(framing *render.View) []queryKey {
	return []queryKey{
		{"size", func(text string) error {
			size, err := parseSize(text, maxPictureSide)
			framing.Width, framing.Height = size[0], size[1]
			return err
		}},
		{"target", parseInto(&framing.Target, parse.Point)},
		{"span", parseInto(&framing.Span, parseLength)},
		{"eye", func(text string) error {
			framing.Perspective = true
			return parseInto(&framing.Eye, parse.Point)(text)
		}},
		{"light", parseInto(&framing.Light, parseBool)},
	}
}

func pictureParams() []string {
	names := viewKeyNames()
	for _, key := range pictureKeys(new(render.View)) {
		names = append(names, key.name)
	}
	return names
}

// pictureCamera chooses the camera for a picture. It prefers the parameter camera, then eye, then
// target. The view's camera, given, comes from the parameter camera or else from the host's settings.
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

func (r *request) drawPicture(contentType string, encode pictureEncoder) error {
	picture, err := r.makePicture(encode)
	if err != nil {
		return err
	}
	r.writer.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	return r.send(contentType, picture)
}

func (r *request) makePicture(encode pictureEncoder) ([]byte, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	v, err := r.handler.initialView(world).with(r.Form)
	if err != nil {
		return nil, err
	}
	var framing render.View
	if err := parseQuery(pictureKeys(&framing), r.Form); err != nil {
		return nil, err
	}

	// A large picture takes over 100 MB to make, so they are made one at a time.
	timeout := r.handler.timeouts.reply / 2 // leaves time to send the error
	if err := r.handler.pictureLock.lock(r.Context(), timeout, "pictures"); err != nil {
		return nil, err
	}
	defer r.handler.pictureLock.unlock()

	var drawn frames
	answer, err := r.ask(func(d *debugcore.Debugger) (object, error) {
		v.draw.Camera = r.pictureCamera(v.draw.Camera, framing, d.Describe().Space)
		v.overlays.Camera = v.draw.Camera
		hasDistance := r.Form.Has("distance") || r.Form.Has("label_distance")
		if hasDistance && !v.draw.Camera.Valid() {
			return nil, errors.New("a distance needs a camera: add eye, target or camera")
		}
		return object{}, drawn.draw(d, v)
	})
	if err != nil {
		return nil, err
	}
	framing.Caption = fmt.Sprintf("%s, tick %s", world.Name(), answer["tick"])
	if drawn.truncated {
		framing.Caption += "; " + limitNotice
	}
	var picture bytes.Buffer
	err = encode(&picture, framing, &drawn.shapes, &drawn.overlays)
	return picture.Bytes(), err
}
