package panel

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"math"
	"unicode/utf8"

	"github.com/massdebug/massdebug/drawq"
)

// A message to a viewer is, in little-endian:
//
//	4 bytes   the length of the header
//	header    an update, as JSON
//	items     60 bytes each, grouped by shape, so that the page hands them to WebGL as they are
//	text      of the labels
//	levels    a byte for each cell of the density map, from the bottom left
//
// web/assets/socket.js and items.js read it.

// The byte offsets within an item. A and B hold whatever the shape needs besides a position and a radius.
const (
	itemPos      = 0
	itemRadius   = 12
	itemA        = 16
	itemB        = 28
	itemColor    = 40
	itemEntity   = 44
	itemUID      = 48
	itemCategory = 56
	itemNegative = 58
	itemOverlay  = 59
	itemBytes    = 60
)

const truncationMark = "…"

var byteOrder = binary.LittleEndian

func (u *update) appendTo(dst []byte) ([]byte, error) {
	if u.Frame != nil {
		u.Frame.fill()
	}
	if u.Density != nil {
		u.Density.Full = fullCount(u.Density.counts)
	}
	header, err := json.Marshal(u)
	if err != nil {
		return dst, err
	}
	dst = byteOrder.AppendUint32(dst, uint32(len(header)))
	dst = append(dst, header...)
	if u.Frame != nil {
		dst = u.Frame.appendItems(dst)
	}
	if u.Density != nil {
		for _, count := range u.Density.counts {
			dst = append(dst, densityLevel(count))
		}
	}
	return dst, nil
}

// items yields the shapes and then the overlays, each with its text.
func (f *frames) items() iter.Seq2[*drawq.Item, label] {
	return func(yield func(*drawq.Item, label) bool) {
		for _, frame := range []*drawq.Frame{&f.shapes, &f.selected, &f.overlays} {
			for i := range frame.Items {
				item := &frame.Items[i]
				text := labelOf(frame.Text(item))
				if frame == &f.overlays {
					text.overlay = 1 + f.overlayNames.rows[i]
				}
				if !yield(item, text) {
					return
				}
			}
		}
	}
}

// label is an item's text, truncated to maxLabelBytes.
type label struct {
	text    []byte
	mark    string // follows the text if it was truncated
	overlay uint8  // 0 if a layer drew the item; else 2 plus its overlay's index, or 1 if that is not known
}

func labelOf(text []byte) label {
	if len(text) <= maxLabelBytes {
		return label{text: text}
	}
	n := maxLabelBytes
	for n > maxLabelBytes-utf8.UTFMax && !utf8.RuneStart(text[n]) {
		n--
	}
	return label{text: text[:n], mark: truncationMark}
}

// fill computes the header's JSON fields from its frames.
func (h *frameHeader) fill() {
	h.Drawn = orEmpty(h.frames.shapes.Categories)
	h.Labelled = orEmpty(h.frames.overlays.Categories)
	h.Legend = h.frames.legend
	h.OverlayNames = h.frames.overlayNames.names
	h.Unplaced = h.frames.unplaced()
	for item, label := range h.frames.items() {
		h.Shapes[item.Shape]++
		h.TextBytes += len(label.text) + len(label.mark)
	}
}

// appendItems appends the items, grouped by shape, and then their text. It needs the counts from fill.
func (h *frameHeader) appendItems(dst []byte) []byte {
	var next [len(h.Shapes)]int // the offset in dst of each shape's next item
	textStart := len(dst)
	for shape, count := range h.Shapes {
		next[shape] = textStart
		textStart += count * itemBytes
	}
	dst = append(dst, make([]byte, textStart-len(dst))...)
	for item, label := range h.frames.items() {
		offset := len(dst) - textStart
		dst = append(dst, label.text...)
		dst = append(dst, label.mark...)
		record := dst[next[item.Shape]:][:itemBytes]
		next[item.Shape] += itemBytes
		putItem(record, item)
		record[itemOverlay] = label.overlay
		if item.Shape == drawq.String {
			byteOrder.PutUint32(record[itemA:], uint32(offset))
			byteOrder.PutUint32(record[itemA+4:], uint32(len(label.text)+len(label.mark)))
		}
	}
	return dst
}

func putItem(record []byte, item *drawq.Item) {
	var a, b drawq.Vec3
	switch item.Shape {
	case drawq.Line, drawq.Arrow:
		a = item.End()
	case drawq.Circle:
		a, b = item.Axes()
	case drawq.Capsule:
		a = item.Axis()
		b.X = item.HalfHeight()
	case drawq.Sector:
		a.X = item.Yaw()
		a.Y = item.Angle()
	}
	putVec(record[itemPos:], item.Pos)
	byteOrder.PutUint32(record[itemRadius:], math.Float32bits(item.Radius))
	putVec(record[itemA:], a)
	putVec(record[itemB:], b)
	copy(record[itemColor:], []byte{item.Color.R, item.Color.G, item.Color.B, item.Color.A})
	byteOrder.PutUint32(record[itemEntity:], item.Entity)
	byteOrder.PutUint16(record[itemCategory:], item.Category)
	bits, unsigned := item.UID().Uint64()
	byteOrder.PutUint64(record[itemUID:], bits)
	if !unsigned {
		record[itemNegative] = 1
	}
}

func putVec(dst []byte, v drawq.Vec3) {
	for i, x := range vecArray(v) {
		byteOrder.PutUint32(dst[4*i:], math.Float32bits(x))
	}
}
