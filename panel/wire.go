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

// The offsets within an item. A and B are what its shape needs beside a position and a radius.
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

const cutMark = "…"

var order = binary.LittleEndian

func (u *update) appendTo(dst []byte) ([]byte, error) {
	if u.Frame != nil {
		u.Frame.measure()
	}
	if u.Density != nil {
		u.Density.Full = fullCount(u.Density.counts)
	}
	header, err := json.Marshal(u)
	if err != nil {
		return dst, err
	}
	dst = append(order.AppendUint32(dst, uint32(len(header))), header...)
	if u.Frame != nil {
		dst = u.Frame.appendItems(dst)
	}
	if u.Density != nil {
		for _, count := range u.Density.counts {
			dst = append(dst, level(count))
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
				if text.overlay = frame == &f.overlays; !yield(item, text) {
					return
				}
			}
		}
	}
}

// label is a text within maxLabelBytes, and the mark that follows it if it was cut.
type label struct {
	text    []byte
	mark    string
	overlay bool // or else a layer drew it
}

func labelOf(text []byte) label {
	if len(text) <= maxLabelBytes {
		return label{text: text}
	}
	n := maxLabelBytes
	for n > maxLabelBytes-utf8.UTFMax && !utf8.RuneStart(text[n]) {
		n--
	}
	return label{text: text[:n], mark: cutMark}
}

func (h *frameHeader) measure() {
	h.Drawn, h.Labelled = orEmpty(h.frames.shapes.Categories), orEmpty(h.frames.overlays.Categories)
	h.Legend, h.Unplaced = h.frames.legend, h.frames.unplaced()
	for item, label := range h.frames.items() {
		h.Shapes[item.Shape]++
		h.TextBytes += len(label.text) + len(label.mark)
	}
}

func (h *frameHeader) appendItems(dst []byte) []byte {
	var next [len(h.Shapes)]int
	textStart := len(dst)
	for shape, count := range h.Shapes {
		next[shape] = textStart
		textStart += count * itemBytes
	}
	dst = append(dst, make([]byte, textStart-len(dst))...)
	for item, label := range h.frames.items() {
		offset := len(dst) - textStart
		dst = append(append(dst, label.text...), label.mark...)
		record := dst[next[item.Shape]:][:itemBytes]
		next[item.Shape] += itemBytes
		putItem(record, item)
		if label.overlay {
			record[itemOverlay] = 1
		}
		if item.Shape == drawq.String {
			order.PutUint32(record[itemA:], uint32(offset))
			order.PutUint32(record[itemA+4:], uint32(len(label.text)+len(label.mark)))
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
		a, b.X = item.Axis(), item.HalfHeight()
	case drawq.Sector:
		a.X, a.Y = item.Yaw(), item.Angle()
	}
	putVec(record[itemPos:], item.Pos)
	order.PutUint32(record[itemRadius:], math.Float32bits(item.Radius))
	putVec(record[itemA:], a)
	putVec(record[itemB:], b)
	copy(record[itemColor:], []byte{item.Color.R, item.Color.G, item.Color.B, item.Color.A})
	order.PutUint32(record[itemEntity:], item.Entity)
	order.PutUint16(record[itemCategory:], item.Category)
	bits, unsigned := item.UID().Uint64()
	order.PutUint64(record[itemUID:], bits)
	if !unsigned {
		record[itemNegative] = 1
	}
}

func putVec(dst []byte, v drawq.Vec3) {
	for i, x := range array(v) {
		order.PutUint32(dst[4*i:], math.Float32bits(x))
	}
}
