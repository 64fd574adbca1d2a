package panel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/parse"
)

func parseInt(text string, lo, hi int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < lo || n > hi {
		return 0, fmt.Errorf("want a whole number from %d to %d", lo, hi)
	}
	return n, nil
}

func parseCount(text string) (int, error) { return parseInt(text, 0, math.MaxInt32) }

func parseShare(text string) (int, error) { return parseInt(text, 1, 100) }

func parseUint32(text string) (uint32, error) {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("want a whole number from 0 to %d", uint32(math.MaxUint32))
	}
	return uint32(n), nil
}

func parseBool(text string) (bool, error) {
	if text != "0" && text != "1" {
		return false, errors.New("want 0 or 1")
	}
	return text == "1", nil
}

func parseLength(text string) (float32, error) {
	x, err := strconv.ParseFloat(text, 32)
	if err != nil || x < 0 || math.IsNaN(x) {
		return 0, errors.New("want a number that is not negative")
	}
	return float32(x), nil
}

// parseSize reads a width and a height from 1 to limit.
func parseSize(text string, limit int) ([2]int, error) {
	first, second, _ := strings.Cut(text, ",")
	width, widthErr := parseInt(first, 1, limit)
	height, heightErr := parseInt(second, 1, limit)
	if widthErr != nil || heightErr != nil {
		return [2]int{}, fmt.Errorf("want two whole numbers from 1 to %d, such as 400,300", limit)
	}
	return [2]int{width, height}, nil
}

func parseText(text string) (string, error) { return text, nil }

func parseCamera(text string) (drawq.Camera, error) {
	n, err := parse.Numbers(text, 6)
	if err != nil {
		return drawq.Camera{}, err
	}
	return drawq.Camera{
		Position: drawq.Vec3{X: n[0], Y: n[1], Z: n[2]},
		Up:       drawq.Vec3{X: n[3], Y: n[4], Z: n[5]},
	}, nil
}

func parseArea(text string) ([4]float32, error) {
	n, err := parse.Numbers(text, 4)
	if err != nil || slices.Min(n[2:]) <= 0 {
		return [4]float32{}, errors.New("want left,bottom,width,height, with a positive width and height")
	}
	return [4]float32(n), nil
}

func parseUIDs(text string) ([]drawq.UID, error) {
	var uids []drawq.UID
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' || r == '#' }
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		uid, err := drawq.ParseUID(part)
		if err != nil {
			return nil, err
		}
		uids = append(uids, uid)
	}
	return uids, nil
}

// parsePlanes reads a normal and an offset for each plane of a view. Empty text means no planes.
func parsePlanes(text string) ([]drawq.Plane, error) {
	if text == "" {
		return nil, nil
	}
	count := (strings.Count(text, ",") + 1) / 4
	n, err := parse.Numbers(text, 4*count)
	if err != nil || count > maxPlanes {
		return nil, fmt.Errorf("want x,y,z,offset for each of up to %d planes", maxPlanes)
	}
	var planes []drawq.Plane
	for p := range slices.Chunk(n, 4) {
		planes = append(planes, drawq.Plane{Normal: drawq.Vec3{X: p[0], Y: p[1], Z: p[2]}, Offset: p[3]})
	}
	return planes, nil
}

func formatBool(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

func formatLength(x float32) string { return strconv.FormatFloat(float64(x), 'f', -1, 32) }
