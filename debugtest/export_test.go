package debugtest

func init() { pictureWidth = 160 }
