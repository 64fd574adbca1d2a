package drawq

// Frame is everything to show for one moment, and nothing from the moment before.
type Frame struct {
	// Items are in the order of [Sort].
	Items []Item
	// Categories has an entry for every category, drawn or not.
	Categories []CategoryCount
	// Warnings says what was skipped, apart from the entities that were over a budget.
	Warnings []Warning
	// LineThickness is the width of every line, in pixels.
	LineThickness float32
	Space         Space

	text []byte
}

// CategoryCount says how much of a category a frame shows.
type CategoryCount struct {
	Key string `json:"key"`
	// Drawn counts the entities with an item in the frame, and Total all of the category's.
	Drawn int `json:"drawn"`
	Total int `json:"total"`
	// Cut reports that the budget left out at least one UID that would have drawn.
	Cut bool `json:"cut"`
	// Dropped counts non-finite items, and Panics counts the entities whose layer panicked. If Cut is
	// set, both count only up to the last UID that was kept.
	Dropped int `json:"dropped"`
	Panics  int `json:"panics"`
}

// Text returns the text of one of the frame's String items, in the frame's own memory. It is the
// user's text as given: escape it for wherever it goes. Other shapes have none.
func (f *Frame) Text(it *Item) []byte {
	start := uint64(it.words[textOffset])
	end := start + uint64(it.words[textLength])
	if it.Shape != String || end > uint64(len(f.text)) {
		return nil
	}
	return f.text[start:end:end]
}

// CopyTo makes dst a copy that shares no memory with f, reusing what dst holds.
func (f *Frame) CopyTo(dst *Frame) {
	*dst = Frame{
		Items:         append(dst.Items[:0], f.Items...),
		Categories:    append(dst.Categories[:0], f.Categories...),
		Warnings:      append(dst.Warnings[:0], f.Warnings...),
		LineThickness: f.LineThickness,
		Space:         f.Space,
		text:          append(dst.text[:0], f.text...),
	}
}

// Bounds returns a box around every item, or false for an empty frame.
func (f *Frame) Bounds() (lo, hi Vec3, ok bool) {
	if len(f.Items) == 0 {
		return lo, hi, false
	}
	lo, hi = f.Items[0].Pos, f.Items[0].Pos
	include := func(p Vec3) {
		if p.Finite() { // a huge radius can overflow
			lo = Vec3{X: min(lo.X, p.X), Y: min(lo.Y, p.Y), Z: min(lo.Z, p.Z)}
			hi = Vec3{X: max(hi.X, p.X), Y: max(hi.Y, p.Y), Z: max(hi.Z, p.Z)}
		}
	}
	for i := range f.Items {
		it := &f.Items[i]
		include(it.Pos)
		if it.Shape == Line || it.Shape == Arrow {
			include(it.End())
			continue
		}
		reach := it.reach(f.Space)
		include(it.Pos.Add(reach))
		include(it.Pos.Sub(reach))
	}
	return lo, hi, true
}

// reach returns how far a centred shape extends along each world axis.
func (it *Item) reach(space Space) Vec3 {
	r := abs(it.Radius)
	switch it.Shape {
	case Circle, Sector:
		u, v := space.Ground()
		if it.Shape == Circle {
			u, v = it.Axes()
		}
		unitReach := Vec3{
			X: Vec3{X: u.X, Y: v.X}.Length(),
			Y: Vec3{X: u.Y, Y: v.Y}.Length(),
			Z: Vec3{X: u.Z, Y: v.Z}.Length(),
		}
		return unitReach.Scale(r)
	case Capsule:
		shaft := it.Axis().Scale(max(it.HalfHeight()-r, 0))
		return Vec3{X: abs(shaft.X) + r, Y: abs(shaft.Y) + r, Z: abs(shaft.Z) + r}
	default:
		return Vec3{X: r, Y: r, Z: r}
	}
}

func abs(x float32) float32 { return max(x, -x) }
