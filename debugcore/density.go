package debugcore

// densityState is what the density map keeps between calls.
type densityState struct{}
