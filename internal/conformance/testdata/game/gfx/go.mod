module example.com/gfx

go 1.26.0
