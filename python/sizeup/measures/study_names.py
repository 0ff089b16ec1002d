"""The study's 295 meta-features: the name of each in sizeup, and its name in the study.

The published lists are partial. None marks a measure that sizeup adds to complete them.
"""

_SHAPE_STATISTICS = ("skew", "kurt", "mom3", "mom4")
_STATISTICS = ("mean", "std", *_SHAPE_STATISTICS)


def _map_group(sizeup_group: str, study_group: str, **names: str | None) -> dict[str, str | None]:
    """Prefix both sides of `names` with their groups."""
    return {
        f"{sizeup_group}.{sizeup_name}": f"{study_group}.{study_name}" if study_name else None
        for sizeup_name, study_name in names.items()
    }


def _map_bins(sizeup_stem: str, study_stem: str | None = None) -> dict[str, str | None]:
    """Map the names of a histogram's ten bins."""
    return {
        f"{sizeup_stem}_{number}": f"{study_stem}{number}" if study_stem else None
        for number in range(1, 11)
    }


STUDY_NAMES: dict[str, str | None] = {
    **_map_group(
        "general",
        "STA",
        n_rows="orneksayi",
        n_features="ozelliksayi",
        features_per_row="pertumsayi",
        n_binary="binsayi",
        binary_fraction="perbinsayi",
        binary_per_row="perbinornek",
        n_ternary="trisayi",
        ternary_fraction="pertrisayi",
        ternary_per_row="pertriornek",
        n_cfs="cfs_sayi",
        cfs_fraction="cfs_oran",
        n_outliers="iqr_outlier",
        outlier_fraction="iqr_o_oran",
        n_extremes="iqr_extrem",
        extreme_fraction="iqr_e_oran",
    ),
    **_map_group(
        "distribution",
        "ST2",
        **{
            f"corr_{pair}_freq_{shape}": None
            for pair in ("xx", "xy")
            for shape in _SHAPE_STATISTICS
        },
        **{
            f"x_{moment}_freq_{shape}": None
            for moment in _STATISTICS
            for shape in _SHAPE_STATISTICS
        },
        **{
            name: None
            for moment in _STATISTICS
            for name in _map_bins(f"x_{moment}_center") | _map_bins(f"x_{moment}_freq")
        },
        **{f"y_{moment}": None for moment in _STATISTICS},
    ),
    **_map_group(
        "distribution",
        "ST2",
        corr_xx_high_fraction="bigcorXpro",
        corr_xy_high_fraction="bigcorXYpro",
        corr_xx_freq_kurt="kurtcorXfre",
        corr_xy_freq_kurt="kurtcorXYfre",
        **_map_bins("corr_xx_center", "corXdeg"),
        **_map_bins("corr_xx_freq", "corXfre"),
        **_map_bins("corr_xy_center", "corXYdeg"),
        **_map_bins("corr_xy_freq", "corXYfre"),
        **_map_bins("corr_xy_over_std_center", "corXYBolustdXY"),
        **_map_bins("y_freq_sorted", "freY"),
    ),
    **_map_group(
        "clusters",
        "CLUS",
        em_entropy="EM",
        farthest_first_entropy="FF",
        kmeans_entropy="kmean",
        xmeans_entropy="xmean",
        em_n_clusters="EM_kume_sayisi",
    ),
    **_map_group(
        "trees",
        "REGT",
        m5p_leaves="m5p_yaprak_sayisi",
        m5p_leaves_per_row="m5p_ysayi_orsayi_orani",
        m5p_leaves_per_feature="m5p_ysayi_ozsayi_orani",
        m5p_leaves_per_cfs="m5p_ysayi_cfsozsayi_orani",
        m5p_used="m5p_yapraklardaki_tekil_oz_sayisi",
        m5p_used_per_feature="m5p_ytek_ozsayi_ozsayi_orani",
        m5p_used_per_cfs="m5p_ytek_ozsayi_cfsozsayi_orani",
        m5rules_rules_per_row="m5r_ksayi_orsayi_orani",
        m5rules_rules_per_cfs="m5r_ksayi_cfsozsayi_orani",
        **{f"m5rules_rules{suffix}": None for suffix in ("", "_per_feature")},
        **{f"m5rules_used{suffix}": None for suffix in ("", "_per_feature", "_per_cfs")},
        **{
            f"reptree_nodes{suffix}": None
            for suffix in ("", "_per_row", "_per_feature", "_per_cfs")
        },
    ),
    **_map_group(
        "landmarks",
        "RMSE",
        rmse_m5rules="M5R",
        rmse_m5p="M5P",
        rmse_stump="Decstump",
        rmse_pls1="PLS1",
        rmse_pls2="PLS2",
        rmse_slr="SLR",
        rmse_smo="SMO",
        rmse_svm="SVM",
        rmse_ibk="IBK",
        rmse_zeror="ZeroR",
        **{
            f"rmse_{learner}": None
            for learner in ("reptree", "rbf", "conjunctive_rule", "lms", "kstar")
        },
    ),
    **_map_group(
        "pca",
        "PCA",
        first="explained_1",
        **{"95_fraction": "x95"},
        **_map_bins("center", "expdeg"),
        **_map_bins("freq", "expfre"),
    ),
}
