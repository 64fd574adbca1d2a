package outfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
)

// RecordingMagic starts every recording. Like PNG's signature, it reveals a file that was transferred
// as text.
const RecordingMagic = "\x89MDREC\r\n"

// headBytes is how much of an existing file is read to tell its kind.
const headBytes = 4096

// Kind is a file format, which is recognized by the start of a file.
type Kind struct {
	// Signature is what every file of the kind starts with. It is empty if the format has none.
	Signature string

	name string
	// recognize is nil if it is enough to compare the signature.
	recognize func(head []byte) bool
}

// These are the kinds of output. A golden file's signature is followed by its version.
var (
	Recording   = &Kind{name: "a recording", Signature: RecordingMagic}
	PNG         = &Kind{name: "a PNG picture", Signature: "\x89PNG\r\n\x1a\n"}
	SVG         = &Kind{name: "an SVG picture", recognize: svgStart.Match}
	CSV         = &Kind{name: "a CSV file", recognize: csvHeader.Match}
	Parquet     = &Kind{name: "a Parquet file", Signature: "PAR1"}
	Profile     = &Kind{name: "a profile", recognize: isProfile}
	Trace       = &Kind{name: "an execution trace", recognize: traceStart.Match}
	GoldenStats = goldenKind("stats")
	GoldenFrame = goldenKind("frame")
)

var kinds = []*Kind{Recording, PNG, SVG, CSV, Parquet, Profile, Trace, GoldenStats, GoldenFrame}

var (
	// svgStart allows an XML declaration, a doctype and comments before the root element.
	svgStart   = regexp.MustCompile(`^\x{feff}?\s*(<[?!][^>]*>\s*)*<svg[\s>]`)
	csvHeader  = regexp.MustCompile(`^\x{feff}?\w+,\w+[,\r\n]`)
	traceStart = regexp.MustCompile(`^go 1\.\d+ trace\x00`)
)

// Verify returns an error that says what a file is, unless it is empty or of this kind. head is the
// start of the file at path, or all of it.
func (k *Kind) Verify(path string, head []byte) error {
	if len(head) == 0 || k.matches(head) {
		return nil
	}
	isBlank := len(trimText(head)) == 0
	if isBlank && (k == GoldenStats || k == GoldenFrame) {
		return nil // an editor may save an empty file with a line ending
	}
	for _, other := range kinds {
		if other.matches(head) {
			return fmt.Errorf("the file is %s, not %s, and is left alone", other.name, k.name)
		}
	}
	// Almost any text is valid CSV, so only the name can tell a table with an unusual header from a note.
	isText := !bytes.Contains(head, []byte{0})
	if k == CSV && isText && strings.EqualFold(filepath.Ext(path), ".csv") {
		return nil
	}
	return fmt.Errorf("the file is not %s, and is left alone", k.name)
}

func (k *Kind) matches(head []byte) bool {
	if k.recognize != nil {
		return k.recognize(head)
	}
	return bytes.HasPrefix(head, []byte(k.Signature))
}

func goldenKind(subject string) *Kind {
	signature := "massdebug " + subject + " v"
	return &Kind{
		Signature: signature,
		name:      "a golden " + subject + " file",
		recognize: func(head []byte) bool { return bytes.HasPrefix(trimText(head), []byte(signature)) },
	}
}

// trimText removes what an editor may add around text: a byte-order mark and white space.
func trimText(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
}

// isProfile reports whether head starts a gzipped profile.proto message. It looks inside, because the
// gzip header alone would also match any archive.
func isProfile(head []byte) bool {
	unzipped, err := gzip.NewReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	message, _ := io.ReadAll(io.LimitReader(unzipped, headBytes)) // head may end in the middle of the stream
	fields := 0
	for len(message) > 0 {
		tag := message[0]
		value, valueBytes := binary.Uvarint(message[1:])
		if valueBytes <= 0 {
			break
		}
		message = message[1+valueBytes:]
		const varint, lengthPrefixed = 0, 2 // protobuf's wire types
		number, wireType := tag>>3, tag&7
		switch {
		case wireType == lengthPrefixed && number >= 1 && number <= 13:
			message = message[min(value, uint64(len(message))):]
		case wireType == varint && number >= 7 && number <= 15:
		default:
			return false
		}
		fields++
	}
	const minFields = 4 // even a profile with no samples has more
	return fields >= minFields
}
