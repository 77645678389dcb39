// The selected node's mesh, material, textures and place.
#include "app/viewer.h"

namespace vt {

// "baseColorFactor" becomes "Base color".
static const char* spell_out(Ui* ui, Str name, Str suffix) {
    if (str_ends_with(name, suffix) && name.count > suffix.count) name.count -= suffix.count;
    if (name == "ior") return "IOR";
    char* words = arena_push<char>(&ui->arena, 2 * name.count + 1);
    if (!words) return "";
    char* end = words;
    for (const char letter : name) {
        const bool is_capital = letter >= 'A' && letter <= 'Z';
        if (is_capital) *end++ = ' ';
        *end++ = is_capital ? char(letter + 32) : letter == '.' ? ' ' : letter;
    }
    if (*words >= 'a' && *words <= 'z') *words -= 32;
    return words;
}

static void describe_factor(Ui* ui, Rect* column, const vt_factor_info& factor) {
    Rect row = inset(cut_top(column, 22), UI_MARGIN, 0);
    const char* label = spell_out(ui, factor.name, "Factor");
    const f32* values = factor.values;
    ui_text(ui, cut_left(&row, clamp(ui_text_width(ui, label) + 10, FORM_LABEL_WIDTH, row.width - 90)), label,
            {COLOR_DIM});
    if (factor.count < 3)
        return ui_text(ui, row, ui_format(ui, factor.count == 2 ? "%.3g, %.3g" : "%.3g", values[0], values[1]));
    u32 color = 0;
    for (u32 i = 0; i < 3; i++) color = color << 8 | linear_to_srgb8(values[i]);
    ui_fill(ui, centred(cut_left(&row, 14, 8), 14, 14), color << 8 | 0xff, 3, 0xffffff30);
    const char* alpha = factor.count == 4 && values[3] != 1 ? ui_format(ui, ", alpha %.2g", values[3]) : "";
    ui_text(ui, row, ui_format(ui, "#%06X%s", color, alpha));
}

static void describe_texture(Viewer* viewer, Rect* column, const vt_model_texture_info& info) {
    constexpr f32 SIDE = 52;
    Ui* ui = &viewer->ui;
    Rect row = inset(cut_top(column, SIDE, UI_GAP), UI_MARGIN, 0);
    if (!ui_shows(ui, row)) return;
    const Rect frame = cut_left(&row, SIDE, 10);
    const f32 fit = (SIDE - 2) / f32(max(max(info.width, info.height), 1u));
    ui_fill(ui, frame, COLOR_WELL, 0, COLOR_HOVER);
    if (const vt_texture texture = document_thumbnail(&viewer->document, info.texture); texture.id)
        ui_image(ui, centred(frame, f32(info.width) * fit, f32(info.height) * fit), texture,
                 Str(info.slot) != "baseColorTexture");
    ui_text(ui, cut_top(&row, 20), spell_out(ui, info.slot, "Texture"));
    ui_text(ui, cut_top(&row, 16), *info.name ? ui_escape(ui, info.name) : ui_format(ui, "Image %u", info.image),
            {COLOR_DIM, TEXT_SMALL, VT_ALIGN_LEFT, true});
    ui_text(ui, row,
            ui_format(ui, "%u × %u  ·  %s  ·  UV %u", info.width, info.height,
                      info.color_space == VT_COLOR_SPACE_SRGB ? "sRGB" : "linear", info.uv_set),
            {COLOR_DIM, TEXT_SMALL});
}

static const char* material_label(Viewer* viewer, u32 material) {
    return material == NONE ? "Default" : entry_label(viewer, VT_LIST_MATERIALS, "Material", material);
}

static void describe_material(Viewer* viewer, Rect* column, u32 material) {
    constexpr const char* MODES[] = {"Opaque", "Masked", "Blended"};
    Ui* ui = &viewer->ui;
    vt_context* context = context_of(viewer);
    const vt_model model = viewer->document.model;
    vt_model_material_info info = {sizeof info};
    if (vt_model_material(context, model, material, &info, nullptr) != VT_OK) return;
    form_heading(ui, column, "MATERIAL");
    form_fact(ui, column, "Name", material_label(viewer, material));
    form_fact(ui, column, "Surface",
              ui_format(ui, "%s%s%s", MODES[info.alpha_mode], info.double_sided ? ", double-sided" : "",
                        info.unlit ? ", unlit" : ""));
    vt_factor_info factor = {sizeof factor};
    for (u32 i = 0; i < info.factor_count; i++)
        if (vt_model_material_factor(context, model, material, i, &factor, nullptr) == VT_OK)
            describe_factor(ui, column, factor);
    if (info.texture_count) form_heading(ui, column, "TEXTURES");
    vt_model_texture_info texture = {sizeof texture};
    for (u32 i = 0; i < info.texture_count; i++)
        if (vt_model_material_texture(context, model, material, i, &texture, nullptr) == VT_OK)
            describe_texture(viewer, column, texture);
}

static const char* attribute_list(Ui* ui, u32 attributes) {
    constexpr const char* NAMES[] = {"normal", "tangent", "color", "UV", "joints"};
    const char* list = "";
    for (u32 i = 0; i < count_of(NAMES); i++)
        if (attributes >> i & 1) list = ui_format(ui, "%s%s%s", list, *list ? ", " : "", NAMES[i]);
    return *list ? list : "position only";
}

static void describe_mesh(Viewer* viewer, Rect* column, const vt_model_node_info& node) {
    constexpr const char* ELEMENTS[] = {"Triangles", "Lines", "Points"};
    Ui* ui = &viewer->ui;
    const Document& document = viewer->document;
    vt_mesh_info mesh = {sizeof mesh};
    if (vt_model_mesh(context_of(viewer), document.model, node.mesh, &mesh, nullptr) != VT_OK || !mesh.primitive_count)
        return;
    auto primitive_at = [&](u32 index) {
        vt_primitive_info info = {sizeof info};
        vt_model_primitive(context_of(viewer), document.model, node.mesh, index, VT_PICK(document.stage.variant), &info,
                           nullptr);
        return info;
    };
    auto primitive_label = [&](u32 i) {
        return ui_format(ui, "%u of %u: %s", i + 1, mesh.primitive_count,
                         material_label(viewer, primitive_at(i).material));
    };
    u32* index = &viewer->panel.primitive;
    *index = min(*index, mesh.primitive_count - 1);

    form_heading(ui, column, "MESH");
    form_fact(ui, column, "Name", entry_label(viewer, VT_LIST_MESHES, "Mesh", node.mesh));
    if (node.copies) form_fact(ui, column, "Instances", format_count(node.copies).text);
    if (mesh.primitive_count > 1) form_choice(ui, column, "Primitive", mesh.primitive_count, primitive_label, index);
    const vt_primitive_info primitive = primitive_at(*index);
    form_fact(ui, column, ELEMENTS[primitive.topology],
              ui_format(ui, "%s  (%s vertices)", format_count(primitive.elements).text,
                        format_count(primitive.vertices).text));
    form_fact(ui, column, "Attributes", attribute_list(ui, primitive.attributes));
    if (mesh.morph_target_count) form_fact(ui, column, "Morphs", format_count(mesh.morph_target_count).text);
    describe_material(viewer, column, primitive.material);
}

void inspector_describe(Viewer* viewer, Rect* column) {
    Ui* ui = &viewer->ui;
    const Document& document = viewer->document;
    vt_model_node_info node = {sizeof node};
    vt_node_info state = {sizeof state};
    if (vt_model_node(context_of(viewer), document.model, document.selected, &node, nullptr) != VT_OK ||
        vt_node_describe(context_of(viewer), document.instance, document.selected, &state, nullptr) != VT_OK)
        return;
    if (node.mesh != NONE) describe_mesh(viewer, column, node);
    auto tidy = [](f64 value) { return fabs(value) < 5e-5 ? 0 : value; };
    auto triple = [&](const f64* v) { return ui_format(ui, "%.3g,  %.3g,  %.3g", tidy(v[0]), tidy(v[1]), tidy(v[2])); };
    form_heading(ui, column, "NODE");
    form_fact(ui, column, "Index", ui_format(ui, "%u", document.selected));
    form_fact(ui, column, "Translation", triple(state.local.translation));
    form_fact(ui, column, "Rotation",
              ui_format(ui, "%s,  %.3g", triple(state.local.rotation), tidy(state.local.rotation[3])));
    form_fact(ui, column, "Scale", triple(state.local.scale));
    if (node.camera != NONE)
        form_fact(ui, column, "Camera", entry_label(viewer, VT_LIST_CAMERAS, "Camera", node.camera));
    if (node.light != NONE) form_fact(ui, column, "Light", entry_label(viewer, VT_LIST_LIGHTS, "Light", node.light));
}

} // namespace vt
