//go:build !amd64 || purego

package kernel

import "github.com/massdebug/massdebug/ecs"

// No Set of this build has AVX2, so none of these is called.

func loadPoints32AVX2(ecs.Column, int, *pointLanes)                    {}
func loadPoints64AVX2(ecs.Column, int, *pointLanes)                    {}
func boundAVX2(*Bounds, *Points, int)                                  {}
func locateAVX2(*int32, *Grid, *Points, int) int                       { return 0 }
func countCellsAVX2(*uint8, *int32, int, *int32, uintptr, uintptr) int { return 0 }
func addBytesAVX2(*uint32, *uint8, int)                                {}
