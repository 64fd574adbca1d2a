package loadgen

import (
	"fmt"
	"io"
	"strings"
)

// List writes the names that -layers and -watch take.
func List(c Config, w io.Writer) error {
	if err := c.checkValues(); err != nil {
		return RefusedError{err}
	}
	s, err := c.smallWorld()
	if err != nil {
		return RefusedError{err}
	}
	d, err := c.attach(s)
	if err != nil {
		return err
	}
	defer d.Close()
	description := d.Describe()

	var text strings.Builder
	text.WriteString("Layers, for -layers (* is on by default):\n")
	for _, layer := range description.Layers {
		mark := ' '
		if layer.On {
			mark = '*'
		}
		fmt.Fprintf(&text, "  %c %s\n", mark, layer.Name)
	}
	text.WriteString("\nCategories, for -watch:\n")
	for _, category := range description.Categories {
		fmt.Fprintf(&text, "    %s\n", category)
	}
	text.WriteString("\nFragments and their properties, for -watch, -where, -fail-on and -rank:\n")
	for _, fragment := range d.WatchableFragmentNames() {
		properties := strings.Join(d.WatchablePropertyNames(fragment), " ")
		line := fmt.Sprintf("    %-20s %s", fragment, properties)
		fmt.Fprintln(&text, strings.TrimRight(line, " "))
	}
	_, err = io.WriteString(w, text.String())
	return err
}
