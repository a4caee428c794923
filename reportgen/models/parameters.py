"""What each parameter of the allowed libraries may take from a spec that is not trusted.

A parameter that a constructor names and these tables do not takes only a number. XGBoost and LightGBM accept any
keyword, so their tables are also the lists of what they document. Judge a parameter by what its library does with the
value, in the library's source, before you add it.
"""

from reportgen.models.allowances import (
    ATTRIBUTE,
    ESTIMATORS,
    FLAG,
    GRID,
    JOINED_WORDS,
    TEXT,
    UNSET,
    WEIGHTS,
    WORDS,
    Allowance,
    arguments,
    one_of,
)


def _each(allowance: Allowance, names: str) -> dict[str, Allowance]:
    """The same allowance for each name. Spaces part the parameters, and slashes the aliases of one."""
    return dict.fromkeys(names.replace("/", " ").split(), allowance)


# imbalanced-learn follows scikit-learn's names, so the two share a table.
_SCIKIT_LEARN = {
    **_each(
        FLAG,
        """
        accept_sparse add_indicator aggressive_elimination allow_minority allow_single_cluster alpha_per_target
        alternate_sign assume_centered average bin_seeding binary bootstrap_features breadth_first break_ties
        check_inverse clip cluster_all compute_distances compute_inverse_components compute_labels compute_score copy_X
        copy_x copy_X_train dense_output error_on_new fit_intercept fit_inverse_transform fit_path fit_prior
        flatten_transform force_alpha fresh_restarts ignore_implicit_zeros include_bias interaction_only
        keep_empty_features lowercase metric_mds mini_batch nesterovs_momentum normalize_y novelty oob_score passthrough
        positive positive_code positive_dict predecessor_correction prefit remove_zero_eig return_train_score
        sample_posterior scale shrinking skip_complete smooth_idf sort sparse_output split_sign standardize
        store_covariance store_cv_results store_precision sublinear_tf unit_variance use_idf validate verbose
        verbose_feature_names_out warm_start with_centering with_mean with_scaling with_std
        """,
    ),
    **_each(
        WORDS,
        """
        activation affinity algorithm alpha_H analyzer assign_labels bandwidth batch_size beta_loss bisecting_strategy
        bootstrap chain_method cluster_balance_threshold cluster_method cluster_selection_method compute_full_tree
        contamination copy covariance covariance_type criterion cv decision_function_shape decode_error density
        density_exponent direction dissimilarity dtype dual early_stopping eigen_solver eigen_tol encode encoding
        ensemble error_score extrapolation feature_name_combiner feature_names_out features fit_algorithm fun gamma
        gcv_mode handle_missing handle_unknown imputation_order increasing init_params initial_strategy input_type
        iterated_power k kernel kind kind_sel knots l1_ratios learning_method learning_rate link linkage loss
        max_features max_resources max_samples method metric min_resources mode multi_class n_candidates n_categories
        n_components n_features_to_select n_init neighbors_algorithm norm norm_order normalized_stress optimizer order
        out_of_bounds output_distribution param path_method penalty power_iteration_normalizer precompute priors
        probability quantile_method random_state refit replacement response_method rotation selection shrinkage shuffle
        smooth solver sparse splitter stack_method store_centers strategy strip_accents svd_method svd_solver
        target_type transform_algorithm use_legacy_attributes voting weight_concentration_prior_type weights whiten
        whiten_solver
        """,
    ),
    # Lists of numbers.
    **_each(
        WORDS,
        """
        alpha alphas class_prior connectivity covariance_prior Cs degree dictionary feature_range hidden_layer_sizes
        l1_ratio max_value mean_prior means_init min_categories min_value n_bins ngram_range noise_variance_init
        patch_size precisions_init preference quantile_range seeds thresholds w_init weights_init
        """,
    ),
    # Labels, column names and patterns.
    **_each(
        TEXT,
        """
        categorical_features categories class_weight classes constant drop fill_value interaction_cst missing_values
        monotonic_cst outlier_label pos_label sampling_strategy scoring separator stop_words threshold token_pattern
        transformer_weights vocabulary
        """,
    ),
    **_each(
        ESTIMATORS,
        """
        categorical_encoder covariance_estimator edited_nearest_neighbours enn estimator estimators final_estimator init
        k_neighbors kmeans_estimator m_neighbors n_clusters n_neighbors n_neighbors_ver3 regressor remainder sampler
        smote steps svm_estimator tomek transformer transformer_list transformers
        """,
    ),
    # Of earlier releases that are still supported.
    "base_estimator": ESTIMATORS,
    "force_int_remainder_cols": FLAG,
    **_each(GRID, "param_distributions param_grid"),
    "fun_args": arguments("alpha"),
    "kernel_params": arguments("coef0", "degree", "gamma"),
    "metric_params": arguments("p", "w", "V", "VI"),
    "importance_getter": ATTRIBUTE,
    # Successive halving sets whichever parameter this names.
    "resource": one_of("n_samples", "n_estimators", "max_iter"),
    "input": one_of("content"),
    "memory": UNSET,
}

_XGBOOST = {
    **_each(
        WORDS,
        """
        alpha base_score booster colsample_bylevel colsample_bynode colsample_bytree disable_default_eval_metric
        early_stopping_rounds enable_categorical eta feature_selector feature_types feature_weights gamma grow_policy
        huber_slope importance_type lambda learning_rate max_bin max_cached_hist_node max_cat_threshold
        max_cat_to_onehot max_delta_step max_depth max_leaves min_child_weight min_split_loss missing multi_strategy
        n_estimators n_jobs normalize_type nthread num_class num_parallel_tree one_drop process_type quantile_alpha
        random_state rate_drop refresh_leaf reg_alpha reg_lambda sample_type sampling_method scale_pos_weight seed
        seed_per_iteration skip_drop subsample top_k tree_method tweedie_variance_power validate_parameters verbosity
        """,
    ),
    # Of earlier releases, and still often written.
    **_each(WORDS, "gpu_id predictor silent use_label_encoder"),
    **_each(JOINED_WORDS, "device eval_metric objective updater"),
    **_each(TEXT, "interaction_constraints monotone_constraints"),
    "callbacks": UNSET,
}

# LightGBM joins all its parameters into one line of `name=value`, so no text may hold a space or an equals sign.
_LIGHTGBM = {
    **_each(
        WORDS,
        """
        alpha bagging_by_query bagging_fraction/bagging/sub_row/subsample bagging_freq/subsample_freq
        bagging_seed/bagging_fraction_seed bin_construct_sample_cnt/subsample_for_bin boost_from_average
        boosting/boost/boosting_type cat_l2 cat_smooth cegb_penalty_split cegb_tradeoff data_random_seed/data_seed
        data_sample_strategy deterministic device_type/device drop_rate/rate_drop drop_seed early_stopping_min_delta
        early_stopping_round/early_stopping/early_stopping_rounds/n_iter_no_change enable_bundle/bundle/is_enable_bundle
        extra_seed extra_trees/extra_tree fair_c feature_fraction/colsample_bytree/sub_feature
        feature_fraction_bynode/colsample_bynode/sub_feature_bynode feature_fraction_seed feature_pre_filter
        first_metric_only force_col_wise force_row_wise gpu_device_id gpu_platform_id gpu_use_dp
        histogram_pool_size/hist_pool_size is_enable_sparse/enable_sparse/is_sparse/sparse
        is_provide_training_metric/is_training_metric/train_metric/training_metric
        is_unbalance/unbalance/unbalanced_sets lambda_l1/l1_regularization/reg_alpha
        lambda_l2/l2_regularization/lambda/reg_lambda lambdarank_norm lambdarank_position_bias_regularization
        lambdarank_truncation_level learning_rate/eta/shrinkage_rate linear_lambda linear_tree/linear_trees
        max_bin/max_bins max_cat_threshold max_cat_to_onehot max_delta_step/max_leaf_output/max_tree_output max_depth
        max_drop metric_freq/output_freq min_data_in_bin
        min_data_in_leaf/min_child_samples/min_data/min_data_per_leaf/min_samples_leaf min_data_per_group
        min_gain_to_split/min_split_gain
        min_sum_hessian_in_leaf/min_child_weight/min_hessian/min_sum_hessian/min_sum_hessian_per_leaf
        monotone_constraints_method/mc_method/monotone_constraining_method
        monotone_penalty/mc_penalty/monotone_splits_penalty/ms_penalty multi_error_top_k
        neg_bagging_fraction/neg_bagging/neg_sub_row/neg_subsample num_class/num_classes num_gpu num_grad_quant_bins
        num_iteration_predict
        num_iterations/max_iter/n_estimators/n_iter/nrounds/num_boost_round/
        num_iteration/num_round/num_rounds/num_tree/num_trees
        num_leaves/max_leaf/max_leaf_nodes/max_leaves/num_leaf num_threads/n_jobs/nthread/nthreads/num_thread
        objective/app/application/loss/objective_type objective_seed other_rate path_smooth poisson_max_delta_step
        pos_bagging_fraction/pos_bagging/pos_sub_row/pos_subsample pred_early_stop pred_early_stop_freq
        pred_early_stop_margin predict_contrib/contrib/is_predict_contrib predict_disable_shape_check
        predict_leaf_index/is_predict_leaf_index/leaf_index
        predict_raw_score/is_predict_raw_score/predict_rawscore/raw_score quant_train_renew_leaf refit_decay_rate
        reg_sqrt scale_pos_weight seed/random_seed/random_state sigmoid skip_drop start_iteration_predict
        stochastic_rounding top_k/topk top_rate tree_learner/tree/tree_learner_type/tree_type tweedie_variance_power
        uniform_drop use_missing use_quantized_grad verbosity/verbose xgboost_dart_mode zero_as_missing
        """,
    ),
    **_each(
        JOINED_WORDS,
        """
        auc_mu_weights categorical_feature/cat_column/cat_feature/categorical_column/categorical_features
        cegb_penalty_feature_coupled cegb_penalty_feature_lazy eval_at/map_at/map_eval_at/ndcg_at/ndcg_eval_at
        feature_contri/fc/feature_contrib/feature_penalty/fp gpu_device_id_list interaction_constraints label_gain
        max_bin_by_feature metric/metric_types/metrics monotone_constraints/mc/monotone_constraint/monotonic_cst
        """,
    ),
    # Of the scikit-learn interface alone.
    **_each(WORDS, "importance_type silent"),
    "class_weight": WEIGHTS,
    # Files, how to read them, and training across machines.
    **_each(
        UNSET,
        """
        config/config_file convert_model/convert_model_file convert_model_language
        data/data_filename/train/train_data/train_data_file forcedbins_filename
        forcedsplits_filename/forced_splits/forced_splits_file/forced_splits_filename/fs
        group_column/group/group_id/query/query_column/query_id header/has_header ignore_column/blacklist/ignore_feature
        input_model/model_in/model_input label_column/label local_listen_port/local_port/port
        machine_list_filename/machine_list/machine_list_file/mlist machines/nodes/workers num_machines/num_machine
        output_model/model_out/model_output
        output_result/name_pred/pred_name/predict_name/predict_result/prediction_name/prediction_result
        parser_config_file pre_partition/is_pre_partition precise_float_parser
        save_binary/is_save_binary/is_save_binary_file saved_feature_importance_type snapshot_freq/save_period
        task/task_type time_out two_round/two_round_loading/use_two_round_loading
        valid/test/test_data/test_data_file/valid_data/valid_data_file/valid_filenames weight_column/weight
        """,
    ),
}

_CATBOOST = {
    **_each(
        FLAG,
        """
        allow_const_label approx_on_full_history boost_from_average has_time langevin posterior_sampling silent
        store_all_simple_ctr use_best_model verbose
        """,
    ),
    **_each(
        WORDS,
        """
        auto_class_weights boosting_type bootstrap_type counter_calc_method ctr_history_unit data_partition
        feature_border_type final_ctr_computation_mode fixed_binary_splits gpu_cat_features_storage grow_policy
        leaf_estimation_backtracking leaf_estimation_method logging_level model_shrink_mode name nan_mode od_type
        pinned_memory_size random_score_type sampling_frequency sampling_unit score_function task_type used_ram_limit
        """,
    ),
    **_each(JOINED_WORDS, "device_config devices"),
    # Labels, column names, and descriptions such as F1:use_weights=false.
    **_each(
        TEXT,
        """
        cat_features class_names class_weights combinations_ctr ctr_description custom_loss custom_metric dictionaries
        embedding_features eval_metric feature_calcers feature_weights first_feature_use_penalties ignored_features
        loss_function monotone_constraints objective per_feature_ctr per_float_feature_quantization
        per_object_feature_penalties simple_ctr text_features text_processing tokenizers
        """,
    ),
    **_each(UNSET, "input_borders output_borders snapshot_file train_dir"),
    "save_snapshot": one_of(False, None),
    "allow_writing_files": one_of(False),  # unset, it writes
}

BY_LIBRARY = {
    "sklearn": _SCIKIT_LEARN,
    "imblearn": _SCIKIT_LEARN,
    "xgboost": _XGBOOST,
    "lightgbm": _LIGHTGBM,
    "catboost": _CATBOOST,
}
