flag: word
