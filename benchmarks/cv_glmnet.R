# Literal cv.glmnet, once for each outer fold; fold 0 is never held out.
# Arguments: a folder with values.f32 and samples.txt (age, fold, inner fold), alpha, thresh, and
# lambda.min or lambda.1se. A line of results a fit: fold, penalty, then the predictions for
# every sample, then the intercept and coefficients.
suppressMessages(library(glmnet))
given <- commandArgs(TRUE)
samples <- read.table(file.path(given[1], "samples.txt"), col.names = c("age", "fold", "inner"))
path <- file.path(given[1], "values.f32")
x <- matrix(readBin(path, "double", file.size(path) / 4, size = 4), nrow(samples), byrow = TRUE)
folds <- setdiff(samples$fold, 0)
for (fold in if (length(folds)) folds else -1) {
  train <- samples$fold != fold
  fit <- suppressWarnings(cv.glmnet(
    x[train, ], samples$age[train],
    foldid = as.integer(factor(samples$inner[train])),
    alpha = as.numeric(given[2]), thresh = as.numeric(given[3]), maxit = 1e7
  ))
  s <- fit[[given[4]]]
  cat(format(c(fold, s, predict(fit, x, s = s), coef(fit, s = s)[, 1]), digits = 15), "\n")
}
