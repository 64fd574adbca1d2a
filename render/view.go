package render

import (
	"cmp"
	"fmt"
	"math"

	"github.com/massdebug/massdebug/drawq"
)

const (
	defaultWidth  = 1280
	defaultHeight = 800
	maxSide       = 8192
)

// View says how to look at a frame. The zero value is a plan view that fits the items.
//
// A fit leaves out strays: entities so far away that including them would shrink the rest to a speck.
// The picture says how many strays are outside it. Eye and Target are relative to the origin of the
// frame's space, as items are. The grid is numbered in the world's own coordinates.
type View struct {
	// Width and Height are in pixels, at most 8,192. Zero means 1,280 and 800.
	Width, Height int
	// Perspective looks from Eye at Target, with a vertical field of view of 45°. If Eye equals
	// Target, both are chosen so that the items fit.
	Perspective bool
	// Eye is used in perspective only. Target is the point in the middle of the picture.
	Eye, Target drawq.Vec3
	// Span is the number of world units across a plan view. Zero fits the items around Target,
	// or around their own centre if Target is zero too.
	Span float32
	// Light draws on white, and darkens the colours that would not show there.
	Light bool
	// Caption is written in the top left corner.
	Caption string
}

// resolve checks the view and fills in its defaults.
func (v View) resolve() (View, error) {
	v.Width = cmp.Or(v.Width, defaultWidth)
	v.Height = cmp.Or(v.Height, defaultHeight)
	switch {
	case min(v.Width, v.Height) < 1 || max(v.Width, v.Height) > maxSide:
		return v, fmt.Errorf("render: the size is %d×%d: want 1 to %d pixels a side", v.Width, v.Height, maxSide)
	case !v.Eye.Finite():
		return v, fmt.Errorf("render: Eye is %v: want finite numbers", v.Eye)
	case !v.Target.Finite():
		return v, fmt.Errorf("render: Target is %v: want finite numbers", v.Target)
	case !(v.Span >= 0 && v.Span <= math.MaxFloat32): // negated so that NaN fails too
		return v, fmt.Errorf("render: Span is %v: want a positive number, or 0 to fit", v.Span)
	}
	return v, nil
}
