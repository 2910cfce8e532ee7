# Writes attributes.rds: simulated trials, with the classes and attributes that haven, bit64 and base R give.
labelled <- function(x, labels, ...) structure(x, labels = labels, ..., class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double"))
trials <- data.frame(item = factor(c("P2", "P1", "P2", "P1")), day = as.Date("2024-02-28") + c(0, 1, NA, 2))
trials$examiner <- structure(readBin(as.raw(c(1, 0, 0, 0, 0, 0, 32, 0, 1, 0, 0, 0, 0, 0, 32, 0, 2, 0, 0, 0, 0, 0, 32, 0, 2, 0, 0, 0, 0, 0, 32, 0)), "double", 4, endian = "little"), class = "integer64")
trials$truth <- labelled(c(0, 1, 0, 1), c(Same = 0, Different = 1))
trials$response <- labelled(c(0, 8, 99, -3), c(Same = 0, Different = 1, Unsure = 8), na_values = c(8, 99), na_range = c(-9, -1))
trials$z <- scale(c(1, 1, 3, 3), scale = FALSE)
trials$both <- matrix(c(1:7, NA), 4)
trials$saved <- as.POSIXct("2024-02-28 09:15:00", tz = "UTC") + 0:3
trials$flag <- c(TRUE, NA, FALSE, TRUE)
trials$note <- c("é", NA, "b", "c")
trials$inner <- data.frame(a = 1:4)
trials$list <- list(1, 2:3, "a", NULL)
saveRDS(trials, "attributes.rds")
