"""The works that methods paragraphs cite, each written once so that a report lists it once."""

_WORKS = {
    "brier1950": "Brier, G. W. (1950). Verification of forecasts expressed in terms of probability. Monthly "
    "Weather Review, 78, 1–3.",
    "box1954": "Box, G. E. P. (1954). Some theorems on quadratic forms applied in the study of analysis of "
    "variance problems, I. Annals of Mathematical Statistics, 25, 290–302.",
    "brummer2006": "Brümmer, N., & du Preez, J. (2006). Application-independent evaluation of speaker "
    "detection. Computer Speech & Language, 20, 230–275.",
    "cameron2011": "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway "
    "clustering. Journal of Business & Economic Statistics, 29, 238–249.",
    "clopper1934": "Clopper, C. J., & Pearson, E. S. (1934). The use of confidence or fiducial limits "
    "illustrated in the case of the binomial. Biometrika, 26, 404–413.",
    "cronbach1951": "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. "
    "Psychometrika, 16, 297–334.",
    "decarlo1998": "DeCarlo, L. T. (1998). Signal detection theory and generalized linear models. "
    "Psychological Methods, 3, 186–205.",
    "delong1988": "DeLong, E. R., DeLong, D. M., & Clarke-Pearson, D. L. (1988). Comparing the areas under "
    "two or more correlated receiver operating characteristic curves: A nonparametric approach. Biometrics, "
    "44, 837–845.",
    "dimitriadis2021": "Dimitriadis, T., Gneiting, T., & Jordan, A. I. (2021). Stable reliability diagrams "
    "for probabilistic classifiers. Proceedings of the National Academy of Sciences, 118, e2016191118.",
    "donner2012": "Donner, A., & Zou, G. Y. (2012). Closed-form confidence intervals for functions of the "
    "normal mean and standard deviation. Statistical Methods in Medical Research, 21, 347–359.",
    "feldt1965": "Feldt, L. S. (1965). The approximate sampling distribution of Kuder-Richardson reliability "
    "coefficient twenty. Psychometrika, 30, 357–370.",
    "fleiss1971": "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological "
    "Bulletin, 76, 378–382.",
    "good1952": "Good, I. J. (1952). Rational decisions. Journal of the Royal Statistical Society B, 14, "
    "107–114.",
    "hautus1995": "Hautus, M. J. (1995). Corrections for extreme proportions and their biasing effects on "
    "estimated values of d′. Behavior Research Methods, Instruments, & Computers, 27, 46–51.",
    "hillis2007": "Hillis, S. L. (2007). A comparison of denominator degrees of freedom methods for multiple "
    "observer ROC analysis. Statistics in Medicine, 26, 596–619.",
    "hofmann2020": "Hofmann, H., Carriquiry, A., & Vanderplas, S. (2020). Treatment of inconclusives in the "
    "AFTE range of conclusions. Law, Probability and Risk, 19, 317–364.",
    "holm1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6, 65–70.",
    "korn1998": "Korn, E. L., & Graubard, B. I. (1998). Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Survey Methodology, 24, 193–201.",
    "macmillan1985": "Macmillan, N. A., & Kaplan, H. L. (1985). Detection theory analysis of group data: "
    "Estimating sensitivity from average hit and false-alarm rates. Psychological Bulletin, 98, 185–199.",
    "manski1989": "Manski, C. F. (1989). Anatomy of the selection problem. Journal of Human Resources, 24, "
    "343–360.",
    "mcgraw1996": "McGraw, K. O., & Wong, S. P. (1996). Forming inferences about some intraclass correlation "
    "coefficients. Psychological Methods, 1, 30–46.",
    "martire2018": "Martire, K. A., Growns, B., & Navarro, D. J. (2018). What do the experts know? "
    "Calibration, precision, and the wisdom of crowds among forensic handwriting experts. Psychonomic "
    "Bulletin & Review, 25, 2346–2355.",
    "murphy1973": "Murphy, A. H. (1973). A new vector partition of the probability score. Journal of Applied "
    "Meteorology, 12, 595–600.",
    "newcombe2006": "Newcombe, R. G. (2006). Confidence intervals for an effect size measure based on the "
    "Mann–Whitney statistic. Part 2: Asymptotic methods and evaluation. Statistics in Medicine, 25, 559–573.",
    "neyman2022": "Neyman, E., & Roughgarden, T. (2022). Are you smarter than a random expert? The robust "
    "aggregation of substitutable signals. arXiv:2111.03153.",
    "obuchowski1995": "Obuchowski, N. A., & Rockette, H. E. (1995). Hypothesis testing of diagnostic "
    "accuracy for multiple readers and multiple tests: An ANOVA approach with dependent observations. "
    "Communications in Statistics: Simulation and Computation, 24, 285–308.",
    "pcast2016": "PCAST. (2016). Forensic science in criminal courts: Ensuring scientific validity of "
    "feature-comparison methods. President's Council of Advisors on Science and Technology.",
    "pollack1964": "Pollack, I., & Norman, D. A. (1964). A non-parametric analysis of recognition "
    "experiments. Psychonomic Science, 1, 125–126.",
    "pustejovsky2018": "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust "
    "variance estimation and hypothesis testing in fixed effects models. Journal of Business & Economic "
    "Statistics, 36, 672–683.",
    "satterthwaite1946": "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance "
    "components. Biometrics Bulletin, 2, 110–114.",
    "robson2024": "Robson, S. G., Searston, R. A., Thompson, M. B., & Tangen, J. M. (2024). A guide to "
    "measuring expert performance in forensic pattern matching. Behavior Research Methods, 56, 6223–6247.",
    "rubin1987": "Rubin, D. B. (1987). Multiple imputation for nonresponse in surveys. Wiley.",
    "vehtari2021": "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence of MCMC. "
    "Bayesian Analysis, 16, 667–718.",
    "rouder2012": "Rouder, J. N., Morey, R. D., Speckman, P. L., & Province, J. M. (2012). Default Bayes "
    "factors for ANOVA designs. Journal of Mathematical Psychology, 56, 356–374.",
    "rouder2012regression": "Rouder, J. N., & Morey, R. D. (2012). Default Bayes factors for model selection "
    "in regression. Multivariate Behavioral Research, 47, 877–903.",
    "viechtbauer2010": "Viechtbauer, W. (2010). Conducting meta-analyses in R with the metafor package. "
    "Journal of Statistical Software, 36(3), 1–48.",
    "yu2011": "Yu, Y., & Meng, X.-L. (2011). To center or not to center: That is not the question. An "
    "ancillarity–sufficiency interweaving strategy (ASIS) for boosting MCMC efficiency. Journal of "
    "Computational and Graphical Statistics, 20, 531–570.",
    "zhang2005": "Zhang, J., & Mueller, S. T. (2005). A note on ROC analysis and non-parametric estimate of "
    "sensitivity. Psychometrika, 70, 203–212.",
}


def cited(*keys: str) -> tuple[str, ...]:
    """The references for these keys, in alphabetical order and without repeats."""
    return tuple(sorted({_WORKS[key] for key in keys}))
