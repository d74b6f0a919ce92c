# How many shots had each outcome.
uint32 valid
uint32 incorrect_landing
uint32 out
uint32 miss
