# flexmix's mixture of conditional logits, from one start, for tools/bench/classes.py.
# Rscript classes_flexmix.R TABLE CLASSES
# TABLE has the columns person, task and chosen, then the design.
# Prints the log-likelihood and the CPU seconds.
suppressPackageStartupMessages(library(flexmix))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
columns <- paste(names(table)[-(1:3)], collapse = " + ")

set.seed(1)
clock <- system.time(fit <- flexmix(
  as.formula(paste("chosen ~ 0 +", columns, "| person")),
  data = table, k = as.integer(arguments[2]), model = FLXMRcondlogit(strata = ~task)
))
cat(format(fit@logLik, nsmall = 3), clock[["user.self"]] + clock[["sys.self"]])
