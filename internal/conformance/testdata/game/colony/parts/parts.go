// Package parts has the components of a model that is a library.
package parts

type Ant struct{ X, Y float64 }
