"""Each of pymfe's features, as "group.feature", and the name of its counterpart in sizeup."""


def _map_group(
    pymfe_group: str, sizeup_group: str, *same_names: str, **renamed: str
) -> dict[str, str]:
    """Map the features of one pymfe group. A renamed feature may name another sizeup group."""
    names = {name: name for name in same_names} | renamed
    mapping = {}
    for pymfe_name, sizeup_name in names.items():
        qualified_name = sizeup_name if "." in sizeup_name else f"{sizeup_group}.{sizeup_name}"
        mapping[f"{pymfe_group}.{pymfe_name}"] = qualified_name
    return mapping


_LANDMARKS = {
    "best_node": "stump",
    "elite_nn": "elite_nn",
    "linear_discr": "lda",
    "naive_bayes": "naive_bayes",
    "one_nn": "one_nn",
    "random_node": "random_stump",
    "worst_node": "worst_stump",
}

PYMFE_NAMES: dict[str, str] = {
    **_map_group(
        "general",
        "general",
        attr_to_inst="features_per_row",
        cat_to_num="categorical_per_numeric",
        freq_class="class_share",
        inst_to_attr="ho.t2",
        nr_attr="n_features",
        nr_bin="n_binary",
        nr_cat="n_categorical",
        nr_class="n_classes",
        nr_inst="n_rows",
        nr_num="n_numeric",
        num_to_cat="numeric_per_categorical",
    ),
    **_map_group(
        "statistical",
        "statistics",
        *("can_cor", "cor", "cov", "eigenvalues", "g_mean", "gravity", "h_mean", "iq_range"),
        *("kurtosis", "lh_trace", "mad", "max", "mean", "median", "min", "p_trace", "range"),
        *("roy_root", "sd", "sd_ratio", "skewness", "sparsity", "t_mean", "var", "w_lambda"),
        nr_cor_attr="distribution.corr_xx_high_fraction",
        nr_disc="n_discriminants",
        nr_norm="n_normal",
        nr_outliers="n_with_outliers",
    ),
    **_map_group(
        "info-theory",
        "information",
        *("attr_conc", "attr_ent", "class_conc", "eq_num_attr", "joint_ent", "mut_inf", "ns_ratio"),
        class_ent="general.class_entropy",
    ),
    **_map_group(
        "model-based",
        "model",
        *("leaves", "leaves_branch", "leaves_corrob", "leaves_homo", "leaves_per_class", "nodes"),
        *("nodes_per_attr", "nodes_per_inst", "nodes_per_level", "nodes_repeated", "tree_depth"),
        *("tree_imbalance", "tree_shape", "var_importance"),
    ),
    **_map_group("landmarking", "landmarks", **_LANDMARKS),
    **_map_group("relative", "relative", **_LANDMARKS),
    **_map_group(
        "clustering",
        "separation",
        ch="calinski_harabasz",
        int="between_classes",
        nre="general.class_entropy",
        pb="point_biserial",
        sc="general.n_small_classes",
        sil="silhouette",
        vdb="davies_bouldin",
        vdu="dunn",
    ),
    **_map_group("itemset", "itemset", "one_itemset", "two_itemset"),
    **_map_group("concept", "concept", "cohesiveness", "conceptvar", "impconceptvar", "wg_dist"),
    **_map_group(
        "complexity",
        "complexity",
        *("c1", "c2", "cls_coef", "density", "f1", "f1v", "f2", "f3", "f4", "hubs", "l1", "l2"),
        *("l3", "lsc", "n1", "n2", "n3", "n4", "t1", "t2", "t3", "t4"),
    ),
}
