# bayesm's hierarchical logit, with its default prior, for tools/bench/hb.py.
# Rscript hb_bayesm.R TABLE OUT SWEEPS
# TABLE has the columns person, position and answer (both from 1), then the design.
# OUT gets every fifth draw of the population's means and sds; CPU seconds are printed.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
people <- lapply(unname(split(table, table$person)), function(own) {
  list(y = own$answer[own$position == 1], X = as.matrix(own[-(1:3)]))
})

set.seed(1)
sink(nullfile())
clock <- system.time(fit <- bayesm::rhierMnlRwMixture(
  Data = list(p = max(table$position), lgtdata = people),
  Prior = list(ncomp = 1),
  Mcmc = list(R = as.integer(arguments[3]), keep = 5, nprint = 0)
))
sink()

population <- function(draw) {
  precision <- tcrossprod(draw[[1]]$rooti)
  c(draw[[1]]$mu, sqrt(diag(solve(precision))))
}
draws <- do.call(rbind, lapply(fit$nmix$compdraw, population))
write.table(draws, arguments[2], row.names = FALSE, col.names = FALSE)
cat(clock[["user.self"]] + clock[["sys.self"]])
