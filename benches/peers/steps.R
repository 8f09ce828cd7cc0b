# Prints the seconds that R takes for one step: steps.R dnacopy|loess|read|svd|limma FILE, or steps.R survival SHEET FEATURES
args <- commandArgs(TRUE)
seconds <- function(work) cat(system.time(work)[["elapsed"]], "\n")
reading <- system.time(input <- read.delim(args[2]))[["elapsed"]]
switch(args[1],
  read = cat(reading, "\n"),
  dnacopy = {
    profile <- DNAcopy::CNA(input$log2, input$chrom, input$position)
    seconds(DNAcopy::segment(profile, verbose = 0))
  },
  loess = seconds(loess(LogRatio ~ Col * Row, input, span = 0.03, degree = 1, family = "symmetric", iterations = 3)),
  limma = {
    values <- log2(as.matrix(input[, -1]) + 1)
    loadNamespace("limma")
    seconds(limma::eBayes(limma::lmFit(values)))
  },
  survival = {
    library(survival)
    carriers <- replicate(as.integer(args[3]), runif(nrow(input)) < 0.3, simplify = FALSE)
    seconds(for (carrier in carriers) {
      model <- Surv(os_days, os_event) ~ carrier
      cox.zph(coxph(model, input))
      survdiff(model, input)
    })
  },
  svd = {
    values <- log2(as.matrix(input[, -1]) + 1)
    seconds(svd(values - rowMeans(values), nu = 10, nv = 10))
  }
)
