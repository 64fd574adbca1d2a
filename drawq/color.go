package drawq

// Color is 8-bit sRGB with straight alpha.
type Color struct{ R, G, B, A uint8 }

// The palette of the built-in layers.
var (
	Red      = Color{255, 0, 0, 255}
	Green    = Color{0, 255, 0, 255}
	Blue     = Color{0, 0, 255, 255}
	Yellow   = Color{255, 255, 0, 255}
	Cyan     = Color{0, 255, 255, 255}
	Orange   = Color{243, 156, 18, 255}
	Purple   = Color{169, 7, 228, 255}
	Silver   = Color{189, 195, 199, 255}
	DarkGrey = Color{64, 64, 64, 255}
	White    = Color{255, 255, 255, 255}
)
