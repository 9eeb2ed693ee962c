module copier

go 1.24
