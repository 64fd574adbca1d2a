// Package battle is a ready-made debugging vocabulary for a battle simulation: its components
// (fragments), 13 categories, 25 stats rows and 19 layers. It uses only the public API of
// debugcore, so it is also a full-size example of declaring a vocabulary of your own.
//
//   - To debug a world made of these fragments, pass [Vocabulary] to debugcore.Attach.
//   - To name the rows in Simplified Chinese, pass [Chinese] too.
//   - To put an entity in a category, give it a tag such as [AgentTag], or [HostTag] and a config.
//   - To mark it active and not pooled, set [FlagActivated], or clear [Hosting.Pooled] on a host.
//   - To report pool churn, pass debugcore.WithPoolSource a function that knows the rows' keys.
//
// Lengths are in centimetres, times in seconds and angles in radians. X is forward, Y right and
// Z up.
//
// Fragments are plain data that the world owns. The options hold no state: any goroutine may create
// them, and any number of debuggers may share them.
package battle
