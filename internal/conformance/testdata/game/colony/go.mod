module example.com/colony

go 1.26.0
