package human

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var (
	withSuffix = regexp.MustCompile(`^(.*[\d.]) ?([kKmM])$`)
	thousands  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?$`)
)

// ParseNumber reads a number as people write it: 1500, 1,500, 1_500, 1.5e3 or 1.5k. A comma that is not
// between thousands is an error, since it may be meant as a decimal point.
func ParseNumber(text string) (float64, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	exponent := ""
	if parts := withSuffix.FindStringSubmatch(text); parts != nil {
		text = parts[1]
		switch parts[2] {
		case "k", "K":
			exponent = "e3"
		case "m", "M":
			exponent = "e6"
		}
	}
	if thousands.MatchString(text) {
		text = strings.NewReplacer(",", "", " ", "", "'", "").Replace(text)
	}
	if strings.Contains(text, ",") {
		return 0, errors.New("a comma can only stand between thousands, as in 1,500; write a fraction as 1.5")
	}
	n, err := strconv.ParseFloat(text+exponent, 64)
	if err != nil {
		return 0, errors.New("want a number, such as 1500 or 1.5k")
	}
	return n, nil
}

var grouped = regexp.MustCompile(`^-?\d{1,3}([,_]\d{3})+$`)

// Ungroup removes the thousands separators from a number such as 1,053 or 1_053. Other text is only trimmed.
func Ungroup(text string) string {
	text = strings.TrimSpace(text)
	if !grouped.MatchString(text) {
		return text
	}
	return strings.NewReplacer(",", "", "_", "").Replace(text)
}
