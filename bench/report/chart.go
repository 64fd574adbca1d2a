package main

import (
	"fmt"
	"html"
	"io"
	"strings"
	"time"
)

func writeChart(w io.Writer, runs []results) {
	const (
		width        = 720
		left         = 250 // where the bars start
		maxBarLength = 380
		top          = 48
		rowHeight    = 32
	)
	var longest time.Duration
	for _, b := range bars {
		longest = max(longest, medianTime(runs, b.name))
	}
	height := top + rowHeight*len(bars) + 8
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" `+
		`font-family="sans-serif" font-size="14" fill="#1f2328">`+"\n", width, height)
	fmt.Fprintln(w, `<rect width="100%" height="100%" rx="6" fill="#fff"/>`)
	fmt.Fprintln(w, `<text x="16" y="28" font-weight="bold">`+
		`The 200 oldest of a million, 1,000 replaced each tick, caches cold (shorter is better)</text>`)
	for i, b := range bars {
		median := medianTime(runs, b.name)
		y := top + rowHeight*i
		color := "#afb8c1"
		if strings.HasSuffix(b.name, "impl=tuned") {
			color = "#0969da"
		}
		length := maxBarLength * float64(median) / float64(longest)
		fmt.Fprintf(w, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+16, html.EscapeString(b.label))
		fmt.Fprintf(w, `<rect x="%d" y="%d" width="%.1f" height="22" fill="%s"/>`, left, y, length, color)
		fmt.Fprintf(w, `<text x="%.1f" y="%d">%s</text>`+"\n", left+length+8, y+16, millis(median))
	}
	fmt.Fprintln(w, "</svg>")
}
