// Package drawq holds debug shapes and the queue that orders them. It knows no ECS and no
// renderer.
//
// To draw a frame with your own renderer:
//   - range over [Frame.Items], or take them in batches through a [Sink];
//   - switch on [Item.Shape], or call [Item.AppendOutline] if you only have lines;
//   - read a label with [Frame.Text], and the world's axes from [Frame.Space].
//
// To make a frame yourself:
//   - on one goroutine, draw into a [Buffer] and call [Buffer.Frame];
//   - on several, give each a slot of a [Gatherer], then call [Gatherer.Merge], [Sort], [Cull]
//     and [Gatherer.Seal].
//
// A [Frame] borrows the memory of whatever made it. Any number of goroutines may read a frame until
// its maker starts the next one. To keep it longer, call [Frame.CopyTo]. Nothing in this package locks.
package drawq
