// Package gfx is a library with a thread of its own, and no lock in sight.
package gfx

import "math/big"

// Image is written by the library's thread, but for its Name.
type Image struct {
	Name   string
	frames int
	atlas  map[int]float64
	driver any
}

// NewImage starts to draw.
func NewImage(name string) *Image {
	image := &Image{Name: name, atlas: map[int]float64{}}
	go func() {
		for ; ; image.frames++ {
			image.atlas[image.frames%512]++
			image.driver = float64(image.frames)
		}
	}()
	return image
}

// Transform is made to be a component.
type Transform struct{ a, b, c, d float32 }

// Matrix and Money are values, though their fields are private.
type (
	Matrix struct{ cells []float64 }
	Money  struct{ cents *big.Int }
)

func NewMatrix(cells ...float64) Matrix { return Matrix{cells} }
func NewMoney(cents int64) Money        { return Money{big.NewInt(cents)} }

// Tree has no thread, but nothing says so.
type Tree struct{ root *node }

type node struct{ keys map[string]int }

func NewTree(key string) *Tree { return &Tree{&node{map[string]int{key: 1}}} }
