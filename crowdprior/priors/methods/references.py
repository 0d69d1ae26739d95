"""The works that a methods paragraph may cite, in the style of the APA."""

# By how the text cites each.
REFERENCES = {
    "Baayen et al., 2008": (
        "Baayen, R. H., Davidson, D. J., & Bates, D. M. (2008). Mixed-effects modeling with crossed random effects for "
        "subjects and items. Journal of Memory and Language, 59(4), 390–412."
    ),
    "Carpenter et al., 2017": (
        "Carpenter, B., Gelman, A., Hoffman, M. D., Lee, D., Goodrich, B., Betancourt, M., Brubaker, M., Guo, J., Li, "
        "P., & Riddell, A. (2017). Stan: A probabilistic programming language. Journal of Statistical Software, 76(1), "
        "1–32."
    ),
    "Deville & Särndal, 1992": (
        "Deville, J.-C., & Särndal, C.-E. (1992). Calibration estimators in survey sampling. Journal of the American "
        "Statistical Association, 87(418), 376–382."
    ),
    "Efron & Morris, 1972": (
        "Efron, B., & Morris, C. (1972). Limiting the risk of Bayes and empirical Bayes estimators—Part II: The "
        "empirical Bayes case. Journal of the American Statistical Association, 67(337), 130–139."
    ),
    "Fay & Herriot, 1979": (
        "Fay, R. E., & Herriot, R. A. (1979). Estimates of income for small places: An application of James–Stein "
        "procedures to census data. Journal of the American Statistical Association, 74(366), 269–277."
    ),
    "Ferguson, 1973": (
        "Ferguson, T. S. (1973). A Bayesian analysis of some nonparametric problems. The Annals of Statistics, 1(2), "
        "209–230."
    ),
    "Franke et al., 2016": (
        "Franke, M., Dablander, F., Schöller, A., Bennett, E., Degen, J., Tessler, M. H., Kao, J., & Goodman, N. D. "
        "(2016). What does the crowd believe? A hierarchical approach to estimating subjective beliefs from empirical "
        "data. Proceedings of the 38th Annual Conference of the Cognitive Science Society."
    ),
    "Rao & Scott, 1981": (
        "Rao, J. N. K., & Scott, A. J. (1981). The analysis of categorical data from complex sample surveys: "
        "Chi-squared tests for goodness of fit and independence in two-way tables. Journal of the American Statistical "
        "Association, 76(374), 221–230."
    ),
    "Rasmussen & Williams, 2006": (
        "Rasmussen, C. E., & Williams, C. K. I. (2006). Gaussian processes for machine learning. MIT Press."
    ),
    "Rubin, 1981": "Rubin, D. B. (1981). The Bayesian bootstrap. The Annals of Statistics, 9(1), 130–134.",
    "Wu, 1986": (
        "Wu, C. F. J. (1986). Jackknife, bootstrap and other resampling methods in regression analysis. The Annals of "
        "Statistics, 14(4), 1261–1295."
    ),
}


def cited_in(paragraph: str) -> list[str]:
    """Give the references of the works that a paragraph cites, in alphabetical order."""
    return [reference for citation, reference in REFERENCES.items() if citation in paragraph]
