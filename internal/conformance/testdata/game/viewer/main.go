// Command viewer has a dependency, but only its test imports the model.
package main

import "example.com/gfx"

func main() { gfx.NewMoney(1) }
