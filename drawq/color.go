package drawq

// Color is 8-bit sRGB with straight alpha.
type Color struct{ R, G, B, A uint8 }

// The palette of the built-in layers.
var (
	Red      = Color{R: 255, G: 0, B: 0, A: 255}
	Green    = Color{R: 0, G: 255, B: 0, A: 255}
	Blue     = Color{R: 0, G: 0, B: 255, A: 255}
	Yellow   = Color{R: 255, G: 255, B: 0, A: 255}
	Cyan     = Color{R: 0, G: 255, B: 255, A: 255}
	Orange   = Color{R: 243, G: 156, B: 18, A: 255}
	Purple   = Color{R: 169, G: 7, B: 228, A: 255}
	Silver   = Color{R: 189, G: 195, B: 199, A: 255}
	DarkGrey = Color{R: 64, G: 64, B: 64, A: 255}
	White    = Color{R: 255, G: 255, B: 255, A: 255}
)
