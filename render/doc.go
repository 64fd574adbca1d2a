// Package render draws frames as pictures, with no browser or GPU.
//
//   - To write a picture, call [SVG] or [PNG]. Pass the shape frame and the overlay frame together
//     to get both in one picture.
//   - To see everything from above, pass the zero [View].
//   - To look closer, set [View.Target] and [View.Span].
//   - To see it in depth, set [View.Perspective], and [View.Eye] and [View.Target] if you like.
//
// A picture has a ground grid, a scale, the world's axes, and the frames' counts and warnings.
// A shape that is too small to see is drawn as a dot.
// A label that would cover another entity's label is left out, and a warning counts such labels.
//
// The functions keep no state and only read their frames. Any goroutine may call them, but not while
// the debugger refills those frames. To draw on another goroutine, use [drawq.Frame.CopyTo].
package render
