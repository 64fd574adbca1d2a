// Package planted measures how well a hunter finds bugs in a recording when it is asked no question.
//
// It has eight small, noisy simulations, four on Ark and four on Arche, with bugs that can be switched on. The tuning
// half is six worlds with 80 bugs in all. The held-out half is two others, in football.go and hospital.go, with 20 each.
// The worlds and the bugs are our own and model-labelled, and were written without sight of any hunter's rules.
// Where a bug begins is measured: it is the first system after which the run differs from a healthy run of the same seed.
//
// To score a hunter, call [Score]. Tune it on [Tuning], and report [HeldOut]. The held-out figure means something only
// while whoever tunes the hunter reads neither those two files nor [Report.Detail] of that half.
package planted
